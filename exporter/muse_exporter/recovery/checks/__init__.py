"""The questions that decide whether it is safe to go on, each answered as passed, failed or unknown."""
