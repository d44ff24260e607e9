"""What makes the audit log evidence: sealing, proofs, verification, retention and exports."""
