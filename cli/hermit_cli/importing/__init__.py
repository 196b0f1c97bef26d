"""Finding, reading and syncing rules files."""
