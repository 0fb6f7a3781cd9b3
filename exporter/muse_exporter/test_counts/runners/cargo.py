"""Reads `cargo test`, which runs one binary after another."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.names import Naming
from muse_exporter.test_counts.reader import FAILED, PASSED, SKIPPED, Certainty, MultiSuiteReader, on, parse_summary

_OUTCOMES = {"ok": PASSED, "passed": PASSED, "measured": PASSED, "failed": FAILED, "ignored": SKIPPED}
_MARKS = {".": PASSED, "F": FAILED, "i": SKIPPED}


class Cargo(MultiSuiteReader):
    runner = "cargo"
    naming = Naming(
        (
            r"---- (.+) stdout ----$",
            r"test (\S.*?) \.\.\. FAILED$",
            r"(\S+) --- FAILED$",
            r"thread '([^'\n]++)' .*panicked at ",
        )
    )
    _start_is_missing = False

    def reset(self) -> None:
        super().reset()
        self._verbose = self._awaits_result = self._reporting = False
        self._doubtful_summary: TestCounts | None = None

    @on(r"running (\d{1,9}) tests?$", Certainty.SURE)
    def _binary(self, tests: str) -> None:
        if self.planned is not None:
            return
        if self._start_is_missing and self.closed is not None:
            # There are several binaries, and `| tail` may have cut off some.
            self.closed = self.closed._replace(total=None)
        self.reset()
        self.planned, self.in_suite = int(tests), True

    @on(r"test \S.*? \.\.\. (ok$|FAILED$|ignored)?")
    def _test(self, word: str | None) -> None:
        if self.in_suite and not self._reporting:
            self._verbose = True
            if word is None:
                self._awaits_result = True
            elif not self._awaits_result:
                self.count(_OUTCOMES[word.lower()])

    @on(r"(ok|FAILED)$")
    def _result_after_output(self, word: str) -> None:
        if self._awaits_result:
            self.count(_OUTCOMES[word.lower()])
            self._awaits_result = False

    @on(r"([.Fi]++)(?: [\d/]*)?$")
    @on(r"\S.*? --- (F)AILED$")
    def _dots(self, marks: str) -> None:
        if self.in_suite and not (self._verbose or self._reporting):
            self.count_marks(marks, _MARKS)

    @on(r"(?:failures|successes):$")
    @on(r"---- .* stdout ----$", Certainty.SURE)
    def _captured_output(self) -> None:
        self._reporting = True

    @on(r"test result: \w+\. (\d+ passed; \d+ failed; \d+ ignored; \d+ measured)", Certainty.SURE)
    def _summary(self, text: str) -> None:
        binary = parse_summary(text, _OUTCOMES)
        fits = binary.failed >= self.failed and binary.skipped >= self.skipped
        if self.planned is None and not self._reporting:
            self._start_is_missing = True
            self.close(binary)
        elif binary.done == self.planned and fits:
            self.close(binary)
        else:
            self._doubtful_summary = binary

    @on(r"error: (?:doc)?test failed| +Running .*\(.*\)$| +Doc-tests ")
    def abandon(self) -> None:
        if self._doubtful_summary is None:
            super().abandon()
        elif self.planned is None:
            self._start_is_missing = True
            self.close(self._doubtful_summary)
        else:
            # It was the last after all, so a part of the output is missing.
            self.close(self._doubtful_summary._replace(total=None))
