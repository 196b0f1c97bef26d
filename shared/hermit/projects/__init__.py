"""Projects: their names, who may open them, and their life from first write to deletion."""
