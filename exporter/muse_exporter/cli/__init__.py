"""The command line: one module per command, imported only when it runs."""

import gc

gc.set_threshold(20_000, 3, 3)  # importing and reading make many objects, and few cycles
