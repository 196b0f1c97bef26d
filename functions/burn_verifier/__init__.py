"""Checking claimed burns on Solana."""
