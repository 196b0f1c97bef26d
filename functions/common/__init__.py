"""What the functions have in common: the API's front door, pages and queues."""
