"""What tells staff how things stand: figures, and emails about what waits."""
