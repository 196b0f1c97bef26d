"""The commands that a developer runs against a Hermit."""
