"""`memsteward doctor`: the health page at the command line, also when there is no page to look at."""
