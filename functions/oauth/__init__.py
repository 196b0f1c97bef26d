"""Discovery, the OAuth endpoints and the sign-in pages."""
