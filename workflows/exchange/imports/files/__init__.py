"""From a file to rows. Nothing here needs Django."""
