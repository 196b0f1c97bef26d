"""What this machine notices in an agent's work. No model is called, and nothing here uses the network."""
