"""The limits that a container or a batch system sets: Linux's control groups, and ulimit."""

import math
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

_ROOT, _OWN = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def address_limit() -> int | None:
    """The most virtual memory that the process may have, if that is limited."""
    if sys.platform == "win32":
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


def memory_left() -> list[int]:
    """The bytes that each control group still allows. File cache counts as free."""
    left = []
    for controller, limit, usage, total in (
        ("", "memory.max", "memory.current", ""),
        ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
    ):
        for folder in _folders(controller):
            with suppress(OSError, ValueError):  # no such group, or a limit of "max"
                stats = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                cached = sum(int(stats.get(f"{total}{k}_file", 0)) for k in ("active", "inactive"))
                used = int((folder / usage).read_text()) - cached
                left.append(int((folder / limit).read_text()) - used)
    return left


@cache
def cpu_quotas() -> tuple[int, ...]:
    """The cores' worth of time that each limit allows, rounded up."""
    cores = []
    for controller, files in ("", ["cpu.max"]), ("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        for folder in _folders(controller):
            with suppress(OSError, ValueError):
                quota, period = " ".join((folder / name).read_text() for name in files).split()
                cores.append(math.ceil(int(quota) / int(period)))
    return tuple(each for each in cores if each > 0)  # version 1 writes no limit as -1


def _folders(controller: str) -> set[Path]:
    """This process's groups and all their ancestors, since each may set a limit.

    Version 1 has a tree for each controller, and version 2 one for all.
    """
    lines = _OWN.read_text().splitlines() if _OWN.exists() else []
    groups = [Path(line.split(":", 2)[2].lstrip("/")) for line in lines]
    return {_ROOT / controller / each for group in groups for each in (group, *group.parents)}
