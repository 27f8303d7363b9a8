import bz2
import gzip
import lzma
from pathlib import Path

import pytest

from enuf import DataError
from enuf.base import limits
from enuf.base.files import open_input, open_output
from enuf.base.work import thread_count

PARTS = [b"first\n" * 50_000, b"second\n" * 9, b"third\n"]


@pytest.fixture
def unpack(tmp_path):
    def read(data):
        (tmp_path / "text").write_bytes(data)
        with open_input(tmp_path / "text") as file:
            return file.read()

    return read


@pytest.mark.parametrize("padding", [0, 4, 1 << 17])
@pytest.mark.parametrize("module", [bz2, lzma, gzip])
def test_every_member_is_read(module, padding, unpack):
    data = b"".join(module.compress(part) + bytes(padding) for part in [*PARTS, b""])
    assert unpack(data) == b"".join(PARTS)


@pytest.mark.parametrize("module", [bz2, lzma, gzip])
def test_a_damaged_later_member_is_refused(module, unpack):
    first, second, third = map(module.compress, PARTS)
    for broken in b"?" + second[1:], second[:12] + b"?" * 9 + second[21:], second[:-9], b"text":
        for after in third, b"":
            with pytest.raises(DataError, match="damaged compressed data"):
                unpack(first + broken + after)


def test_windows_is_told_why_a_model_cannot_be_replaced(tmp_path, monkeypatch):
    def refuse(*_):
        error = PermissionError(13, "Access is denied")
        error.winerror = 5
        raise error

    (model := tmp_path / "m.enuf").write_text("old")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(DataError, match="a model that is loaded"), open_output(model) as file:
        file.write(b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu.max": "250000 100000", "job/cpu.max": "max 100000"}, 3),
        ({"job/cpu.max": "50000 100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 64),
        ({"cpu/cpu.cfs_quota_us": 400000, "cpu/cpu.cfs_period_us": 100000}, 4),
    ],
)
def test_a_containers_cpu_quota_limits_the_threads(files, cores, tmp_path, monkeypatch, request):
    for name, content in (files | {"own": "0::/job"}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(limits, "_ROOT", tmp_path)
    monkeypatch.setattr(limits, "_OWN", tmp_path / "own")
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    limits.cpu_quotas.cache_clear()
    request.addfinalizer(limits.cpu_quotas.cache_clear)
    assert thread_count() == cores
