"""A made-up company, filled through the same actions as a real one."""
