"""Finds the real programs that tests run against."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".tools"


def program(*names):
    """The first of `names` in .tools/bin or on PATH. If there is none, CI fails and a developer's run skips."""
    search_path = os.pathsep.join([str(TOOLS / "bin"), os.environ["PATH"]])
    for name in names:
        if found := shutil.which(name, path=search_path):
            return found
    return missing(f"{names[0]} is not installed")


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
