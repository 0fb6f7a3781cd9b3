"""Sets `time.time` in a command under test to GOLDEN_NOW. It stands still there unless GOLDEN_TICKS is set."""

import os
import time

_now, _began = float(os.environ["GOLDEN_NOW"]), time.monotonic()
_rate = 1 if os.environ.get("GOLDEN_TICKS") else 0
time.time = lambda: _now + _rate * (time.monotonic() - _began)
time.time_ns = lambda: round(time.time() * 1e9)
