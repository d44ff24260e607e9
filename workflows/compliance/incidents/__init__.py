"""When a source, an agent or a key turns out to be bad: stop all that came from it, then clear up."""
