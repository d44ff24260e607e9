"""Staff access to one person's private content, and to the audit trail."""
