"""Importing rules files, and following their edits through a record of sources."""
