"""Choosing what an agent is handed: at the start of a session, and while it works."""
