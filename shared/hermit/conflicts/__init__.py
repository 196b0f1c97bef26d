"""Memories that may repeat or contradict one another. Pure and in memory."""
