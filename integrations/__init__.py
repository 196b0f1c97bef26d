"""The plugins for Hermes Agent and Pi. The wheel carries them, and `hermit connect` copies them."""
