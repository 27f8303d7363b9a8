import subprocess
import sys

import pytest

import enuf
from enuf.base import limits
from enuf.scale import budget as memory
from enuf.scale.budget import MB


@pytest.mark.parametrize(
    ("size", "megabytes"),
    [("400M", 400), ("2g", 2048), ("1.5GB", 1536), ("1 GiB", 1024), (3 * MB, 3), ("1048576", 1)],
)
def test_sizes(size, megabytes):
    assert memory.parse(size) == megabytes * MB
    assert memory.parse(memory.spell(megabytes * MB)) == megabytes * MB


@pytest.mark.parametrize("size", ["400", "", "lots", "-1G", "1e9", 0, True, 2.5, "9" * 400 + "G"])
def test_a_size_that_makes_no_sense_is_refused(size):
    with pytest.raises(enuf.UsageError, match="such as 400M"):
        enuf.train(["a b"], memory=size)


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("0::/a/b", {"a/memory.max": 9 * MB, "a/memory.current": 5 * MB, "a/b/memory.max": "max"}),
        (
            "4:memory:/not/mounted",
            {"memory/memory.limit_in_bytes": 9 * MB, "memory/memory.usage_in_bytes": 5 * MB},
        ),
    ],
)
def test_a_container_limits_what_is_available(tmp_path, monkeypatch, line, files):
    stat = f"inactive_file {MB}\ntotal_inactive_file {MB}\n"
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
        (tmp_path / name).with_name("memory.stat").write_text(stat)
    (tmp_path / "own").write_text(f"{line}\n")
    monkeypatch.setattr(limits, "_ROOT", tmp_path)
    monkeypatch.setattr(limits, "_OWN", tmp_path / "own")
    assert memory.available() == 5 * MB  # the cache can be taken back


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_the_whole_process_keeps_the_budget(shared, tmp_path):
    code = (
        "import sys, pathlib, enuf.cli\n"
        "assert enuf.cli.main(sys.argv[1:]) == 0\n"
        "print(pathlib.Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0])"
    )
    novels, output = shared / "lm" / "english-novels", tmp_path / "m.arpa"
    arguments = ["train", novels, "-o", output, "--order", "4", "--memory", "400M"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, check=True)
    assert output.stat().st_size > 400 * MB
    output.unlink()
    assert int(done.stdout.split()[-1]) * 1024 < 400 * MB
