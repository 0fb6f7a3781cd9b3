"""Events folded into sessions, runs and calls, and judged into a state. No I/O and no clock."""
