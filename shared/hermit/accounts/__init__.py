"""Accounts, the credentials that open them, and who is calling."""
