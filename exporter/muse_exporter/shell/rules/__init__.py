"""What is known about programs, as tables."""
