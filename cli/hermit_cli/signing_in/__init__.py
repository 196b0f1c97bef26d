"""How the command line gets a key without anyone copying one."""
