"""What people oversee: what to tidy, what waits for approval, and who did what."""
