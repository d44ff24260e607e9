"""Where staff connect agents, review shared memories and read the evidence."""
