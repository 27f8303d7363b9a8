"""Label Studio's exports: JSON, and the flat JSON-MIN and CSV."""

import json
from collections import Counter
from typing import Any

from enuf.base.errors import UsageError
from enuf.data.tables.file import TableFile
from enuf.data.tables.labelling.exports import export_reader
from enuf.data.tables.labelling.rows import Record, labelled_rows, without
from enuf.data.tables.labelling.spans import Marked, tagged_words
from enuf.data.tables.table import Table, listed, match_names

_OWN = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_KINDS = ("choices", "taxonomy", "rating", "number", "labels")

Answer = tuple[Any, ...]
"""Labels, or spans as start, end and kind."""


@export_reader("Label Studio")
def read_label_studio(file: TableFile, tasks: list[Record]) -> Table:
    """A row for each task, with the answer to one question. The others would give it away."""
    full = isinstance(tasks[0].get("data"), dict)
    rows, question, answers = (_full if full else _flat)(file, tasks)
    text = _text_field(rows, [it for task in tasks for it in _sources(task)])
    if any(isinstance(item, tuple) for answer in answers for item in answer or ()):
        return tagged_words(
            file.name, list(map(Marked, (it[text] for it in rows), answers)), [question]
        )
    aliases = {f"data.{field}": field for row in rows[:1] for field in row}
    if text and text != "text":
        rows = [{"text": row.get(text), **without(row, [text])} for row in rows]
        aliases |= {text: "text", f"data.{text}": "text"}
    labels = [None if answer is None else list(answer) for answer in answers]
    table = labelled_rows(file.name, rows, labels, [question, "annotations.result.value.choices"])
    table.aliases.update(aliases)
    return table


def _full(file: TableFile, tasks: list[Record]) -> tuple[list[Record], str, list[Answer | None]]:
    results = (it for task in tasks for done in _annotations(task) for it in done["result"])
    questions = list(dict.fromkeys(it["from_name"] for it in results if it["type"] in _KINDS))
    question = _question(file, questions)

    def agreed(task: Record) -> Answer | None:
        """The ground truth, or else the commonest answer, and the latest of a tie."""
        done = _annotations(task)
        votes = Counter(
            _answer([it["value"] for it in each["result"] if it.get("from_name") == question])
            for each in reversed([it for it in done if it.get("ground_truth")] or done)
        )
        return votes.most_common(1)[0][0] if votes else None

    return [without(task["data"], questions) for task in tasks], question, list(map(agreed, tasks))


def _flat(file: TableFile, tasks: list[Record]) -> tuple[list[Record], str, list[Answer | None]]:
    rows: list[Record] = [without(task, _OWN) for task in tasks]
    text = _text_field(rows, [])
    question = _question(file, list(dict.fromkeys(it for row in rows for it in row if it != text)))

    def answer(task: Record) -> Answer | None:
        cell = task.get(question)
        if isinstance(cell, str) and cell.startswith(('{"', "[{")):
            cell = json.loads(cell)
        if cell in (None, ""):
            return () if task.get("annotation_id") else None
        return (
            _answer(cell if isinstance(cell, list) else [cell])
            if isinstance(cell, list | dict)
            else (cell,)
        )

    return [without(row, [question]) for row in rows], question, list(map(answer, tasks))


def _annotations(task: Record) -> list[Record]:
    done = task.get("annotations") or task.get("completions") or ()
    return [it for it in done if not it.get("was_cancelled")]


def _sources(task: Record) -> list[str]:
    """What the task's spans were marked in."""
    results = (it for done in _annotations(task) for it in done["result"])
    return [it["to_name"] for it in results if it["type"] == "labels"]


def _answer(values: list[Record]) -> Answer:
    items: list[Any] = []
    for value in values:
        items += value.get("choices", [])
        items += [" > ".join(path) for path in value.get("taxonomy", [])]
        items += [value[kind] for kind in ("rating", "number") if kind in value]
        items += [(value["start"], value["end"], kind) for kind in value.get("labels", [])]
    return tuple(sorted(items))


def _question(file: TableFile, questions: list[str]) -> str:
    named = [found for name in file.wanted for found in match_names(name, questions)]
    if named or len(questions) == 1:
        return (named or questions)[0]
    if len(questions) > 1 and (not file.wanted or "label" in file.wanted):
        raise UsageError(f"{file.name}: name one of {listed(questions)} with --label")
    return "label"


def _text_field(rows: list[Record], sources: list[str]) -> str:
    """The field that the spans name, or `text`, or else the one with the most words."""
    spaces: Counter[str] = Counter()
    for row in rows:
        strings = {field: it for field, it in row.items() if isinstance(it, str)}
        spaces.update(
            {field: it.count(" ") for field, it in strings.items() if it[:2] not in ('{"', "[{")}
        )
    named = [field for field in (*sources[:1], "text") if field in spaces]
    return (named or [field for field, _ in spaces.most_common(1)] or [""])[0]
