"""Reads what the operator has set: the environment, and the provisioning file."""
