"""Export, restore, and bringing memories across to a team."""
