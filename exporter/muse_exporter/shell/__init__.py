"""What a shell command is, and what its output says."""
