"""Searching, listing and looking up, as one account may see them."""
