"""Teams: shared projects, paid for by one owner."""
