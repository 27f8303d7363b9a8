"""The memory budget: what was asked for, what the machine has, and what is left for the work."""

from dataclasses import dataclass
from typing import Self

from enuf.base.arrays import release_freed_memory
from enuf.base.errors import UsageError
from enuf.base.limits import address_limit, memory_left
from enuf.base.parsing import BYTE_UNITS, byte_count

MB = 1 << 20
LEAST_BUDGET = MB
SMALL = 64 * MB  # a job of this size is not worth asking how much memory there is
WORD_BYTES = 200  # at the peak, while a vocabulary is renumbered

_SHARE_OF_AVAILABLE = 0.8
_FOR_CODE = 64 * MB  # kernels that are yet to be loaded
_LEAST_SPARE = 32 * MB
_PER_THREAD = 32 * MB


@dataclass(frozen=True)
class Budget:
    total: int
    """The most that the process may have resident, in bytes."""
    spare: int
    """What that leaves for the work."""
    notices: tuple[str, ...] = ()

    @classmethod
    def of(cls, memory: int | str | None) -> Self:
        """A size such as "2G", or None for most of what is available."""
        import psutil

        taken = psutil.Process().memory_info().rss
        total = taken + int(_SHARE_OF_AVAILABLE * available()) if memory is None else parse(memory)
        spare, least = total - taken - _FOR_CODE, min(total, _LEAST_SPARE)
        if spare >= least:
            return cls(total, spare)
        notice = (
            f"a memory budget of {spell(total)} may not be kept: "
            f"this process needs about {spell(taken + _FOR_CODE + least)}"
        )
        return cls(total, least, (notice,))

    def left(self) -> int:
        """What is spare by now."""
        release_freed_memory()
        return min(self.spare, self.of(self.total).spare)

    def threads(self, wanted: int, each: int = 0) -> int:
        """As many of these threads as have room to work in."""
        return max(1, min(wanted, self.spare // max(each, _PER_THREAD)))


def counting_bytes(order: int) -> int:
    """The most memory that counting takes for each token: that is when no n-gram repeats."""
    return 24 + 16 * order


def parse(memory: int | str) -> int:
    """Bytes, from a number or from a size such as 400M or 1.5GB. A K is 1,024."""
    size = byte_count(memory)
    if size < LEAST_BUDGET:
        raise UsageError(f"memory must be a size of 1M or more, such as 400M or 2G, not {memory!r}")
    return size


def spell(size: float) -> str:
    power = min(max(int(size).bit_length() - 1, 10) // 10, len(BYTE_UNITS))
    return f"{size / 1024**power:,.1f}".removesuffix(".0") + BYTE_UNITS[power - 1]


def available() -> int:
    """The bytes that this process could still take, within any container's limit."""
    import psutil

    free = [psutil.virtual_memory().available, *memory_left()]
    if limit := address_limit():
        free.append(limit - psutil.Process().memory_info().vms)
    return max(min(free), 0)
