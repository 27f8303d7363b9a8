from threading import get_ident

import pytest

from enuf.base.files import open_output
from enuf.base.work import parallel_map, ranges, report, thread_count, working


def test_tasks_keep_their_order_and_run_serially_inside():
    heard = []
    with working(3, lambda stage, fraction: heard.append(stage)):
        results = list(parallel_map(lambda i: (i, thread_count(), report("task")), range(40)))
    assert results == [(i, 1, None) for i in range(40)]
    assert heard == ["task"] * 40


def test_an_error_in_a_task_reaches_the_caller():
    with working(2), pytest.raises(ZeroDivisionError):
        list(parallel_map(lambda i: 1 / i, range(-9, 9)))


@pytest.mark.parametrize("size", [0, 1, 70_000, 10**10])
def test_ranges_cover_everything_once(size):
    pieces = ranges(size)
    assert [first for first, _ in pieces] + [size] == [0] + [last for _, last in pieces]


def test_replacing_a_file_keeps_its_mode_and_its_links(tmp_path):
    target, link = tmp_path / "private", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with open_output(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_a_single_task_starts_no_thread():
    with working(threads=4):
        assert list(parallel_map(lambda _: get_ident(), iter([0]))) == [get_ident()]
