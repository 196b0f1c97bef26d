"""Guards: the mistake that a memory warns of, in a form that a hook can match. Pure, and quick to import."""
