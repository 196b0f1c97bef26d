"""The site and the app: every path that no other function has."""
