"""What `select` does with a model to improve."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from enuf.api import verb_options as groups
from enuf.api.load import opened
from enuf.base.errors import OptionError
from enuf.base.files import check_output, open_output
from enuf.buying.improve import Chosen, choose_from
from enuf.buying.pool import Batch, batches
from enuf.data.formats import format_of
from enuf.data.tables.arrow import pa
from enuf.labelled.classifier import Classifier


def select_rows(
    inputs: Sequence[Any], options: groups.RowSelection, how_many: Callable[[int], int]
) -> Chosen:
    model, output = opened(options["improve"]), options["output"]
    if not isinstance(model, Classifier) or model.fitted_.kind == "tags":
        raise OptionError("improve", "needs a model that gives each row a class, or several")
    if isinstance(output, str | os.PathLike):
        check_output(output, [*inputs, options["improve"]])

    def pool() -> Iterator[Batch]:
        for source in inputs:
            yield from batches(
                source, model.fitted_.columns, options["format"], options["encoding"]
            )

    is_share = how_many(10**9) != how_many(0)
    count = how_many(sum(each.table.rows for each in pool()) if is_share else 0)
    chosen = choose_from(pool(), model.fitted_, count)
    if isinstance(output, str | os.PathLike):
        is_table = isinstance(chosen.written, pa.Table)
        if is_table != (format_of(output).name == "parquet"):
            raise OptionError(
                "output", "is Parquet for a pool of Parquet or in memory, and only then"
            )
        with open_output(output) as file:
            file.write(as_bytes(chosen))
    return chosen


def as_bytes(chosen: Chosen) -> bytes:
    if isinstance(chosen.written, pa.Table):
        from pyarrow.parquet import write_table

        write_table(chosen.written, stream := pa.BufferOutputStream())
        return bytes(stream.getvalue())
    lines = [*filter(None, [chosen.header]), *chosen.written.to_pylist()]
    return "".join(f"{line}\n" for line in lines).encode()
