"""Setting up an agent's host to use Hermit, and taking that back. The facts of each are in `hosts`."""
