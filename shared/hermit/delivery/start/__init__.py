"""What an agent is handed at the start of a session."""
