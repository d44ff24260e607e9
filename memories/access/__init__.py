"""Reading memories other than by recall, and who may."""
