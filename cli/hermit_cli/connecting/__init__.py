"""Setting up an agent's host to use Hermit, and taking that back."""
