"""Moving many memories in and out: import, export and restore."""
