"""One module to a format. Each yields records one at a time, so a file of any length takes little memory."""
