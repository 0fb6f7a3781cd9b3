"""Speed and memory, measured on the installed command. Run with `make bench`."""
