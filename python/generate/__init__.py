"""Writes the package's two derived modules from the public headers."""
