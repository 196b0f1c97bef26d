"""How a command takes options, calls the server and talks to its user."""
