"""A session's closed steps at about 100 bytes each, so that its page need not read its logs again."""

import pickle
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain, islice

from msgspec.structs import replace

from muse_exporter.model.steps import Call, FoldOutput, Run, Step

_BLOCK_STEPS = 32
_MOST_STEPS = 50_000
_MOST_BYTES = 8 << 20


class PackedSteps:
    """Keeps the steps, without the contents of files, in compressed blocks. Past its limits it lets go of all."""

    def __init__(self) -> None:
        self.is_whole = True
        self.runs: dict[str, Run] = {}
        """By key. They are not packed, since a later record may reopen one."""
        self._blocks: list[bytes] = []
        self._steps_before = [0]
        """For each block, and then for the loose steps."""
        self._loose: list[Step] = []
        self._size = 0

    def add(self, output: FoldOutput) -> None:
        if self.is_whole and isinstance(output, Run):
            self.runs[output.key] = output
        elif self.is_whole and isinstance(output, Step):
            self._loose.append(output)

    def pack(self, *, expects_more: bool) -> None:
        """Packs the loose steps, unless they are few and more are to come: a small block compresses badly."""
        if len(self._loose) >= (_BLOCK_STEPS if expects_more else 1):
            self._blocks.append(zlib.compress(pickle.dumps(list(map(_without_contents, self._loose))), level=1))
            self._steps_before.append(self._steps_before[-1] + len(self._loose))
            self._loose, self._size = [], self._size + len(self._blocks[-1])
        if self._steps_before[-1] + len(self.runs) > _MOST_STEPS or self._size > _MOST_BYTES:
            self.is_whole, self.runs, self._blocks = False, {}, []

    def after(self, count: int) -> Iterator[Step]:
        """The steps that there are now, but for the first `count`. They are unpacked only as they are taken."""
        first = bisect_right(self._steps_before, count) - 1
        packed = (step for block in self._blocks[first:] for step in pickle.loads(zlib.decompress(block)))
        return islice(chain(packed, self._loose.copy()), count - self._steps_before[first], None)


def _without_contents(step: Step) -> Step:
    if not isinstance(step, Call):
        return step
    return replace(step, arguments=replace(step.arguments, content=None, find=None, replace=None))
