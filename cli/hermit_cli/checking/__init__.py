"""Paths, names and scopes that memories still mention, and the checkout has lost."""
