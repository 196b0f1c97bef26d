"""What the plugins in integrations/ ask of `hermit plugin`, so that none needs a client or redaction."""
