"""The site: settings, routes, commands and one package per audience."""
