"""What an operator does, and deleting an account."""
