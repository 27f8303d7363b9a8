"""Options as people type them: 5%, 1.2M, 2G and error=5%."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from numbers import Integral
from typing import Any

from enuf.base.errors import UsageError

TargetLike = str | tuple[str, float] | Mapping[str, float]

BYTE_UNITS = "KMGT"
_EXPONENTS = {"k": "e3", "K": "e3", "M": "e6", "G": "e9", "%": "e-2"}
_CURRENCY = r"([A-Z]{0,2}[$£¥\u20a0-\u20c0]|[A-Z]{3})?"
_PRICE = re.compile(rf"{_CURRENCY}\s*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*{_CURRENCY}")
_BYTES = re.compile(r"\s*(\d{1,18}(?:\.\d*)?|\.\d+)\s*(?:([KMGT])I?)?B?\s*")


def number(option: str, given: object) -> float:
    """A finite number, or a text such as 0.05, 5% or 1.2M."""
    text = str(given).strip()
    try:
        scaled = text[-1:] in _EXPONENTS
        value = float(Decimal(text[:-1]) * Decimal(f"1{_EXPONENTS[text[-1]]}") if scaled else text)
    except (ArithmeticError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        raise UsageError(f"{option} must be a number such as 0.05 or 5%, not {given!r}")
    return value


def priced(option: str, given: object) -> tuple[float | None, str | None]:
    """A price such as 0.05, $0.05 or 0.05 EUR, and its currency."""
    if given is None:
        return None, None
    found = _PRICE.fullmatch(str(given).strip())
    if not found or (found[1] and found[3]) or not float(found[2]) < 1e100:
        raise UsageError(
            f"{option} must be a price of 0 or more, such as 0.05 or $0.05, not {given!r}"
        )
    return float(found[2]), found[1] or found[3]


def share(option: str, given: object) -> float:
    """A number from 0 up to, but not including, 1."""
    if not 0 <= (value := number(option, given)) < 1:
        raise UsageError(f"{option} is a share of errors, such as 0.1 or 10%, not {given!r}")
    return value


def whole(option: str, given: Any) -> int:
    """A whole number, or a text such as 1e6 or 1.2M."""
    if isinstance(given, Integral):
        return int(given)
    if not isinstance(given, str) or not (value := number(option, given)).is_integer():
        raise UsageError(f"{option} must be a whole number, not {given!r}")
    return int(value)


def byte_count(given: object) -> int:
    """A number, or a size such as 400M or 1.5GB, where a K is 1,024. Anything else gives 0."""
    if isinstance(given, str) and (found := _BYTES.fullmatch(given.upper())):
        return int(float(found[1]) * 1024 ** (BYTE_UNITS.index(found[2]) + 1 if found[2] else 0))
    return int(given) if isinstance(given, Integral) else 0


def metric_and_value(target: TargetLike) -> tuple[str, float]:
    """From "error=5%", ("error", 0.05) or {"error": 0.05}."""
    pair: Any = target.rsplit("=", 1) if isinstance(target, str) else target
    if isinstance(target, Mapping) and len(target) == 1:
        pair = next(iter(target.items()))
    if not isinstance(pair, list | tuple) or len(pair) != 2:
        raise UsageError(f"target must be METRIC=VALUE, such as error=5%, not {target!r}")
    return str(pair[0]).strip(), number("the target's value", pair[1])
