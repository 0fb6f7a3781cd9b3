"""What `pytest -v` prints for a made-up suite."""

from typing import NamedTuple


class Suite(NamedTuple):
    """A suite of `size` tests, of which those with the `failing` numbers fail."""

    size: int
    failing: frozenset[int] = frozenset()

    @property
    def exit_code(self) -> int:
        return 1 if self.failing else 0

    def header(self) -> str:
        return f"{' test session starts ':=^80}\ncollecting ... collected {self.size} items\n\n"

    def line(self, number: int) -> str:
        verdict = "FAILED" if number in self.failing else "PASSED"
        return f"tests/test_suite.py::test_{number:03d} {verdict} [{100 * (number + 1) // self.size:3d}%]\n"

    def up_to(self, done: int) -> str:
        return self.header() + "".join(map(self.line, range(done)))

    def summary(self, seconds: float) -> str:
        failed = f"{len(self.failing)} failed, " if self.failing else ""
        return f"\n{f' {failed}{self.size - len(self.failing)} passed in {seconds:.2f}s ':=^80}\n"

    def whole(self, seconds: float) -> str:
        return self.up_to(self.size) + self.summary(seconds)
