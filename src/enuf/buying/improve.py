"""The unlabelled rows of a pool whose labels would teach a model most."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from enuf.base.arrays import Array, Floats
from enuf.base.errors import DataError
from enuf.base.work import parallel_map, report
from enuf.buying.choosing import SHORTLIST, choose, margins, margins_of, signatures
from enuf.buying.pool import Batch
from enuf.data.leaks.equal_rows import row_hashes
from enuf.data.leaks.holdout import copies_of
from enuf.data.leaks.near_copies import firsts_of
from enuf.data.leaks.of_table import table_rows
from enuf.data.leaks.order import Series
from enuf.data.tables.arrow import pa, pc, to_numpy
from enuf.data.tables.joining import join_tables
from enuf.data.tables.roles import Role
from enuf.data.tables.table import Table
from enuf.data.tables.words import cells_as_text, hash_texts
from enuf.labelled.feature_model import FeatureModel
from enuf.labelled.features.features import Features
from enuf.labelled.features.fields import Embedding, Text
from enuf.labelled.trained import Trained

_SPARE = 2  # times the shortlist is kept, as some of it may be near copies


@dataclass(frozen=True)
class Chosen:
    written: Any
    """As in `Batch`, in the pool's order."""
    header: str | None
    margins: Floats
    total: int


def choose_from(pool: Iterable[Batch], model: Trained, count: int) -> Chosen:
    """One pass, which holds only the rows that could still be chosen."""
    most, total, header = _SPARE * SHORTLIST * count, 0, None
    held: list[_Scored] = []
    for batch, scored in parallel_map(lambda it: (it, _Scored.of(it, model, most)), pool):
        if total and (batch.header != header or not _are_alike(batch.written, held[0].written)):
            raise DataError(
                f"{batch.table.name}: its format or its columns differ from the pool's first file"
            )
        held, total, header = [*held, scored], total + batch.table.rows, batch.header
        if sum(len(each.margin) for each in held) > 2 * most:
            held = [_Scored.joined(held).best(most)]
        report(f"choosing from {total:,} rows")
    if not total:
        raise DataError("no data: there are no rows to select from")
    listed = _Scored.joined(held).best(most)
    table, places = listed.table, np.arange(len(listed.margin))
    signature = listed.key
    if isinstance(model, FeatureModel):
        roles: dict[str, Role] = {
            it.name: "text" for it in model.fields if isinstance(it, Text | Embedding)
        }
        if roles and len(roles) == len(model.fields):
            order = np.argsort(listed.margin, kind="stable")
            places = order[
                copies_of(table_rows(table, roles, Series(places, True), order)) == places
            ]
        signature = signatures(Features(table, model.fields), np.arange(table.rows))
    places = np.sort(places[choose(listed.margin[places], signature[places], count)])
    return Chosen(listed.written.take(places), header, listed.margin[places], total)


@dataclass(frozen=True)
class _Scored:
    table: Table
    """Only the columns that the model reads."""
    written: Any
    margin: Floats
    key: Array
    """A hash of those columns."""

    @classmethod
    def of(cls, batch: Batch, model: Trained, most: int) -> "_Scored":
        table = batch.table
        if isinstance(model, FeatureModel):
            margin = margins_of(
                model.predictor, Features(table, model.fields), np.arange(table.rows)
            )
        else:
            margin = margins(np.asarray(model.predict(table, True)[0].probabilities), False)
        cells = {name: table.cells[table.find(name)] for name in model.columns}
        texts = [
            pc.utf8_trim_whitespace(cells_as_text(table, name).fill_null("")) for name in cells
        ]
        key = row_hashes([hash_texts(each) >> np.uint64(11) for each in texts], table.rows)
        is_empty = np.all([to_numpy(pc.equal(each, "")) for each in texts], axis=0)
        own = Table(cells, table.lines, table.files, decimal=table.decimal)
        return cls(own, batch.written, np.where(is_empty, np.inf, margin), key).best(most)

    @classmethod
    def joined(cls, parts: list["_Scored"]) -> "_Scored":
        written = [each.written for each in parts]
        written = (pa.concat_tables if isinstance(written[0], pa.Table) else pa.concat_arrays)(
            written
        )
        margin, key = (
            np.concatenate([getattr(each, it) for each in parts]) for it in ("margin", "key")
        )
        return cls(join_tables([each.table for each in parts]), written, margin, key)

    def best(self, most: int) -> "_Scored":
        """The least sure of the distinct rows, in their order."""
        distinct = np.flatnonzero(
            (firsts_of(self.key) == np.arange(len(self.key))) & (self.margin < np.inf)
        )
        kept = np.sort(distinct[np.argsort(self.margin[distinct], kind="stable")[:most]])
        return _Scored(
            self.table.take(kept), self.written.take(kept), self.margin[kept], self.key[kept]
        )


def _are_alike(first: Any, second: Any) -> bool:
    return bool(getattr(first, "schema", None) == getattr(second, "schema", None))
