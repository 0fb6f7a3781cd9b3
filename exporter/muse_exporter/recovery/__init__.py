"""What to do after an interruption. Reads the log and the workspace, and changes neither."""
