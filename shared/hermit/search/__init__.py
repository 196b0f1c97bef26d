"""Finding memories by their words and their meaning. Pure and in memory; see docs/search.md."""
