"""Signing a browser in: with GitHub, a Solana wallet or an operator's link."""
