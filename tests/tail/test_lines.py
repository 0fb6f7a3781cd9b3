import os
import random

import pytest

from muse_exporter.tail.lines import LineFollower, RewrittenError


def drain(follower, limit=1 << 20):
    lines = []
    while follower.has_news():
        lines += follower.read(limit)
    return lines


def test_a_partial_line_waits_for_its_end(tmp_path):
    path = tmp_path / "log"
    path.write_bytes(b"first\nsec")
    follower = LineFollower(str(path))
    assert (drain(follower), follower.unfinished) == ([b"first\n"], b"sec")
    path.write_bytes(b"first\nsecond\n")
    assert drain(follower) == [b"second\n"]


def test_a_long_line_is_not_held(tmp_path):
    path = tmp_path / "log"
    path.write_bytes(b"x" * 100)
    follower = LineFollower(str(path), max_line_bytes=20)
    assert (drain(follower, 8), follower.unfinished) == ([], b"")
    path.write_bytes(b"x" * 100 + b"\nnext\n")
    assert drain(follower, 8) == [None, b"next\n"]


def test_utf16_may_be_split_inside_a_character(tmp_path):
    path = tmp_path / "log"
    path.write_bytes("a\u010a😀\nb\n".encode("utf-16"))
    assert drain(LineFollower(str(path)), 5) == ["a\u010a😀\n".encode(), b"b\n"]


@pytest.mark.parametrize("hole", [2, 3, 4096])
def test_zero_bytes_at_the_start_do_not_hide_what_follows(tmp_path, hole):
    path = tmp_path / "log"
    path.write_bytes(bytes(hole) + b"{}\nnext\n")
    assert drain(LineFollower(str(path)), 8192) == [bytes(hole) + b"{}\n", b"next\n"]


@pytest.mark.parametrize("seed", range(20))
def test_random_file_operations_agree_with_a_model(tmp_path, seed):
    chance, path, content = random.Random(seed), tmp_path / "log", b""
    path.touch()
    follower, seen = LineFollower(str(path)), []

    def text():
        return b"".join(chance.randbytes(chance.randint(4, 40)).hex().encode() + b"\n" for _ in range(5))

    for _ in range(150):
        operation = chance.choice(("append", "append", "tear", "cut", "replace", "regrow", "delete"))
        content = {
            "append": content + text(),
            "tear": content + text()[:-9],
            "cut": content[: chance.randint(0, len(content))],
            "replace": text(),
            "regrow": content[: len(content) // 2] + text() * 3,
            "delete": b"",
        }[operation]
        if operation in ("replace", "delete"):
            path.unlink()
        path.write_bytes(content)
        os.utime(path, (chance.uniform(1e9, 2e9 / 1.2),) * 2)
        if chance.random() < 0.6:
            try:
                seen += drain(follower, chance.randint(1, 400))
            except RewrittenError:
                follower = LineFollower(str(path))
                seen = drain(follower)
            assert seen == [line + b"\n" for line in content.split(b"\n")[:-1]]
