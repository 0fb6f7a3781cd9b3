import json

import pytest

from muse_exporter.cli.stack_folder import MANIFEST, write_stack
from tests.support.exporter import cli
from tests.support.programs import ROOT


@pytest.fixture
def release(tmp_path):
    """Writes a release with these files to `tmp_path/stack`, and returns the names kept."""

    def write(force=False, **contents):
        for name, text in contents.items():
            (tmp_path / name).write_text(text)
        return write_stack(tmp_path / "stack", {name: tmp_path / name for name in contents}, force=force)

    return write


def contents(tmp_path):
    return {file.name: file.read_text() for file in (tmp_path / "stack").iterdir() if file.name != MANIFEST}


def test_the_checkout_is_mirrored_without_its_tests_or_caches(tmp_path):
    result = cli("stack", tmp_path / "new folder")

    written = [file.relative_to(tmp_path / "new folder") for file in tmp_path.rglob("*") if file.is_file()]
    names = set(map(str, written)) - {MANIFEST}
    assert result.returncode == 0, result.stderr
    assert {"docker-compose.yml", "alerts/rules.yml", "exporter/Dockerfile", "secrets/.gitignore"} <= names
    assert "exporter/muse_exporter/web/static/live.js" in names
    assert any(name.startswith("dashboards/json/") for name in names)
    assert all(
        (ROOT / name).is_file() and not name.startswith("tests/") and not name.endswith(".pyc") for name in names
    )


def test_an_upgrade_replaces_and_removes_only_untouched_files(release, tmp_path):
    release(rules="1", routes="1", retired="1", adopted="1")
    for name in ("routes", "adopted"):
        (tmp_path / "stack" / name).write_text("mine")

    kept = release(rules="2", routes="2")

    assert kept == ["routes"]
    assert contents(tmp_path) == {"rules": "2", "routes": "mine", "routes.new": "2", "adopted": "mine"}
    assert release(rules="3", routes="3") == ["routes"]


def test_force_keeps_every_edit_as_a_backup(release, tmp_path):
    release(routes="1")
    for edit in ("first", "second"):
        (tmp_path / "stack" / "routes").write_text(edit)
        release(force=True, routes="1")

    assert contents(tmp_path) == {"routes": "1", "routes.bak": "first", "routes.bak.bak": "second"}


@pytest.mark.parametrize("manifest", ["", "[]", json.dumps({"routes": 1})])
def test_with_a_broken_manifest_nothing_is_overwritten(release, tmp_path, manifest):
    release(routes="1")
    (tmp_path / "stack" / MANIFEST).write_text(manifest)

    assert release(routes="2") == ["routes"]


def test_kept_files_are_named(tmp_path):
    (tmp_path / "docker-compose.yml").write_text("mine")

    assert "Kept your docker-compose.yml" in cli("stack", tmp_path).stdout


@pytest.mark.parametrize("folder", ["file", "file/below"])
def test_a_file_in_the_way_is_one_clear_line(tmp_path, folder):
    (tmp_path / "file").touch()

    result = cli("stack", tmp_path / folder)

    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
