"""`enuf.score` and `enuf.predict`: a model of either kind, put to use."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from enuf.api import options as shared
from enuf.api import verb_options as groups
from enuf.api.load import backoff_model, opened, retokenized
from enuf.api.verb import pick, settle, verb
from enuf.base.errors import UsageError
from enuf.base.files import files_of
from enuf.data.inputs import paths_or_texts
from enuf.models.ngram.scoring import Score
from enuf.models.ngram.text_model import TextModel
from enuf.models.trie.predict import Prediction

if TYPE_CHECKING:
    from enuf.labelled.evaluation import Decisions, Evaluation


@verb
def score(model: Any, *inputs: Any, **given: Unpack[groups.ScoreOptions]) -> "Score | Evaluation":
    """Score text or a labelled table with a model, or with the model in a file.

    As for `train`, a bare string is a path.
    """
    if not inputs:
        raise UsageError("give at least one input")
    if not isinstance(model := opened(model), TextModel):
        table = pick(
            settle(given, groups.TableScoring, "labelled data"), shared.TableFiles, shared.Judging
        )
        evaluation: Evaluation = model.evaluate(inputs if inputs[1:] else inputs[0], **table)
        return evaluation
    options, texts = settle(given, groups.TextScoring, "text"), list(map(paths_or_texts, inputs))
    reading, top = pick(options, groups.Text), options["top"]
    if top is not None and (options["per"] or not all(map(_can_be_read_twice, texts))):
        raise UsageError("--top needs files that can be read twice, and no --per")
    result = model.scoring(*texts, per=options["per"], **reading).collect(options["output"])
    result = replace(result, notices=(*model.notices, *result.notices))
    if top is None:
        return result
    from enuf.forecasting.tasks.next_word import with_next_word_error

    return with_next_word_error(result, backoff_model(model), texts, top, **reading)


@verb
def predict(
    model: Any, given: Any = "", **options: Unpack[groups.PredictOptions]
) -> "list[Prediction] | Decisions":
    """The likeliest words after a context, or a label for each row of a table."""
    if isinstance(model := opened(model), TextModel):
        text = settle(options, groups.TextPrediction, "text")
        return retokenized(model, text).predict(given, **pick(text, groups.NextWords))
    table = pick(settle(options, groups.TableUse, "labelled data"), shared.TableFiles)
    if isinstance(given, str) and not given:
        raise UsageError("this is a model of labelled rows: give it a table to label")
    decisions: Decisions = model.decide(given, **table)
    return decisions


def _can_be_read_twice(given: Any) -> bool:
    files = files_of(given)
    return all(map(Path.is_file, files)) if files else isinstance(given, list | tuple)
