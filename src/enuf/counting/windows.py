"""Counts of the words that stand near the members of a class."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from enuf.base.arrays import Floats, Integers
from enuf.base.kernel import kernel
from enuf.base.work import parallel_map


def count_windows(tokens: Integers, documents: Integers, members: Any, reach: int) -> Any:
    """A sparse matrix by class and word, from one of each word's weight as a member of each class.

    A window has `reach` words on each side of a member, and stays within its document.
    """

    def count(row: int) -> Any:
        near = np.zeros(members.shape[1])
        _add_windows(tokens, documents, members[[row]].toarray()[0], reach, near)
        return csr_array(near[None])

    return vstack(list(parallel_map(count, range(members.shape[0]))), "csr")


@kernel
def _add_windows(
    tokens: Integers, documents: Integers, weights: Floats, reach: int, near: Floats
) -> None:
    """Add each token's weight to `near` for every word within `reach` of it in its document."""
    for document in range(len(documents) - 1):
        words = tokens[documents[document] : documents[document + 1]]
        for at in range(len(words)):
            weight = weights[np.uint64(words[at])]
            if weight > 0:
                for word in words[max(at - reach, 0) : at]:
                    near[np.uint64(word)] += weight
                for word in words[at + 1 : at + 1 + reach]:
                    near[np.uint64(word)] += weight
