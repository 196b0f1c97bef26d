"""What the HTTP functions have in common."""
