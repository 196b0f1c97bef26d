"""Many changes as one write: all or nothing, however many transactions they take."""
