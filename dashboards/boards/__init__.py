"""Each board, as a function `build`."""
