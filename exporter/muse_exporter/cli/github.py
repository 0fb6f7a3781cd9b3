"""GitHub, for the commands that run without a server."""

from typing import TYPE_CHECKING

from muse_exporter.settings import Settings

if TYPE_CHECKING:
    from muse_exporter.outputs.github.inquiry import Inquiry
    from muse_exporter.sessions.evidence_collector import AskCi


def inquiry(settings: Settings) -> "Inquiry | None":
    """None, with no HTTP library loaded, unless `--github-repo` is set."""
    if not settings.github_repo:
        return None
    from muse_exporter.outputs.github.inquiry import Inquiry

    return Inquiry(settings)


def ask_ci(settings: Settings) -> "AskCi | None":
    return github.ci_of if (github := inquiry(settings)) else None
