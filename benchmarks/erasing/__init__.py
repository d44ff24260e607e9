"""The parts of the `erasure` benchmark that need Django."""
