"""Memories that wait for staff or for their person, and carrying out the answer."""
