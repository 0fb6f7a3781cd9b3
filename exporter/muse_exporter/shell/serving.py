"""Tells a server from a script by what it prints, where its name does not say."""

import re

from muse_exporter.test_counts.lines import without_escapes

_LONGEST_LINE = 400
_ADDRESS = r"(?:https?://(?:localhost|127\.|0\.0\.0\.0|\S+:\d)|(?:localhost|\d+\.\d+\.\d+\.\d+|\]|\s):\d{2,5}\b|port(?:\(s\))?:?\s?\d{2,5}\b)"
_HINTS = re.compile(r"listen|serv|running|start|ready|available|local:|watch|waiting", re.IGNORECASE)
# The long patterns are compiled on first use, since few commands run in the background.
_LISTENS = rf"""(?ix)
      \b(?:listening|serving)\b .* {_ADDRESS}
    | \blistening \ (?:on|at) \ (?:\d{{2,5}}\b|unix:|/)
    | \b(?:running|started|ready) \ (?:on|at) \b .* {_ADDRESS}
    | \b(?:server|app|application)\b .* \b(?:running|started|ready|available|up|at)\b .* {_ADDRESS}
    | \blocal: \s+ https?://
    | \bready \ to \ accept \ connections
    | \b(?:watching|waiting) \ for \ (?:file\ )?changes
    """
_ON_THE_SIDE = (
    r"(?i)\b(?:debugger|devtools|inspector|profiler|pprof|metrics|dashboard|tensorboard|temporary|callback|oauth|connect(?:ed|ing)"
    r"|(?:mock|stub|fake|test|fixture) (?:\w+ )?server|until|(?:not|no longer|nothing(?: is)?) (?:yet )?\w+ing)\b"
    r"|\bwaiting for (?!(?:file )?changes|connections|requests)"
)
_PROGRESS = r"""(?ix)
      (?<![\w/.:]) (\d+) \s?(?:/|of)\s? (?!\1\b) \d+ (?![\w/.])
    | (?<![\w.%]) \d{1,2} (?:\.\d+)? % (?!\w)
    | (?<![\w/?&]) (?:epoch|step|page|batch|chunk|iteration|shard) \s \#? \d
    | ^\W* (?:processing|downloading|uploading|fetching|training|migrating|importing|exporting|crawling|scraping
        |rendering|seeding|running \b .* \b(?:tests?|checks?|benchmarks?|migrations?))\b
    | \b(?:server|listener) \ (?:stopped|closed|shut\ down)
    """


class ServingSigns:
    """Whether a command serves: it listens, and its latest line is not that of a job under way."""

    __slots__ = ("_is_under_way", "listens")

    def __init__(self, *, listens: bool = False) -> None:
        self.listens, self._is_under_way = listens, False

    @property
    def serves(self) -> bool:
        return self.listens and not self._is_under_way

    def printed(self, text: str) -> None:
        lines = [without_escapes(line)[:_LONGEST_LINE] for line in text.splitlines() if line.strip()]
        if lines:
            self.listens = self.listens or any(map(_says_it_listens, lines))
            self._is_under_way = bool(re.search(_PROGRESS, lines[-1])) and not _says_it_listens(lines[-1])


def _says_it_listens(line: str) -> bool:
    return bool(_HINTS.search(line) and re.search(_LISTENS, line)) and not re.search(_ON_THE_SIDE, line)
