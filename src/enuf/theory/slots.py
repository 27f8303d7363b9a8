"""The size of a statistical processor, and of its training data."""


def slots(bins: int, values: int) -> int:
    """L, the number of free parameters: a distribution over the values in each bin."""
    return bins * (values - 1)


def instances_per_slot(instances: float, bins: int, values: int) -> float:
    """The ratio m:L. It is infinite where there is nothing to learn."""
    return instances / free if (free := slots(bins, values)) else float("inf")


def window_instances(words: int, width: int) -> int:
    """The pairs of words that fit together in a window of `width` words."""
    reach = max(min(width, words) - 1, 0)
    return reach * words - reach * (reach + 1) // 2


def printed_window_instances(words: int, width: int) -> int:
    """Lauer's count, which leaves out the pairs that start in the last, partial windows."""
    return max(words - width + 1, 0) * (width - 1)
