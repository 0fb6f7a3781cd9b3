import os

import pytest

from muse_exporter.probes.files import FileTooLargeError, UnsafeFileError, read_regular, stamp


@pytest.fixture
def root(tmp_path):
    (tmp_path / "outside").write_text("private")
    root = tmp_path / "root"
    (root / "folder").mkdir(parents=True)
    (root / "folder" / "file").write_text("12345")
    (root / "file-link").symlink_to(tmp_path / "outside")
    (root / "folder-link").symlink_to(root / "folder")
    os.mkfifo(root / "fifo")
    return root


def test_a_file_at_the_limit_is_read(root):
    assert read_regular(root, "folder/file", 5) == b"12345"


def test_a_file_past_the_limit_is_refused(root):
    with pytest.raises(FileTooLargeError, match="limit of 4 bytes"):
        read_regular(root, "folder/file", 4)


def test_the_root_itself_may_be_a_link(root):
    assert read_regular(root / "folder-link", "file", 5) == b"12345"


@pytest.mark.parametrize(
    ("relative", "cause"),
    [
        ("file-link", "symbolic link"),
        ("folder-link/file", "symbolic link"),
        ("../outside", "outside the folder"),
        ("folder/../folder/file", "outside the folder"),
        ("/absolute", "outside the folder"),
        ("fifo", "not a regular file"),
        ("folder", "not a regular file"),
        ("", "not a regular file"),
        ("nul\0", "not a valid file name"),
        ("\ud800", "not a valid file name"),
    ],
)
def test_refusals_name_their_cause(root, relative, cause):
    with pytest.raises(UnsafeFileError) as refusal:
        read_regular(root, relative, 100)
    assert cause in refusal.value.strerror


def test_a_fifo_in_place_of_a_folder_does_not_block(root):
    with pytest.raises(NotADirectoryError):
        read_regular(root, "fifo/file", 100)


def test_an_mtime_in_the_future_counts_as_the_time_that_it_was_set(root):
    os.utime(root / "folder/file", (4e9, 4e9))
    found = stamp(root / "folder/file")
    assert found.written_at(now=found.changed_at + 600) == found.changed_at
