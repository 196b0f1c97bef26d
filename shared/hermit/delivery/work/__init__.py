"""What an agent is handed while it works."""
