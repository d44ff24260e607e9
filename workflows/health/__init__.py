"""Whether the installation is doing its work, for the health page, the API and `memsteward doctor`."""
