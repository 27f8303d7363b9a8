"""A system's assessment, for the terminal."""

from typing import TYPE_CHECKING

from enuf.report.forecast import describe

if TYPE_CHECKING:
    from enuf.systems.system import Assessment


def describe_system(result: "Assessment", width: int = 100) -> str:
    lost = "; the system does not beat it" * (result.accuracy <= result.baseline)
    lines = [
        f"accuracy  {result.accuracy:.1%} (90% interval {result.low:.1%} to {result.high:.1%})",
        f"baseline  {result.baseline:.1%} ({result.baseline_name}{lost})",
        f"cases     {result.cases:,} ({result.method})",
        f"m         {result.m:,}",
        f"L         {result.L:,}",
        f"m:L       {result.m_to_L:,.3g}",
    ]
    return "\n".join(lines + (["", describe(result.forecast, width)] if result.forecast else []))
