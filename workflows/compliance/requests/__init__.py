"""The register of privacy requests: their statuses and deadlines, and whom each is about."""
