"""Renewing free credit on the 1st."""
