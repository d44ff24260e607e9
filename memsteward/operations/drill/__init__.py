"""`memsteward drill`: erases someone in a scratch installation, restores a backup, and searches for them."""
