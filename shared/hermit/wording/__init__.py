"""What a text says, judged by its words alone: a ban, a must, a path. Pure, and quick to import."""
