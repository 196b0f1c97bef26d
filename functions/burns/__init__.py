"""Preparing burns and taking claims to them."""
