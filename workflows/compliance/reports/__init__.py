"""Reports for compliance, worked out from the data each time that one is read."""
