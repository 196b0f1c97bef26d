"""Credit from burning tokens on Solana."""
