"""`enuf.train`."""

from typing import TYPE_CHECKING, Any, Unpack

from enuf.api import options as shared
from enuf.api import verb_options as groups
from enuf.api.text import estimator_of, inputs_of, recipe_of
from enuf.api.verb import pick, settle, verb
from enuf.base.errors import UsageError
from enuf.base.files import check_output
from enuf.data.inputs import check_apart, paths_or_texts
from enuf.models.formats.count_files import holds_counts
from enuf.models.ngram.class_model import ClassModel, check_name
from enuf.models.ngram.editing import check_unknown, with_unknown
from enuf.models.ngram.model import Model, model_format
from enuf.models.ngram.weighted import train_weighted
from enuf.models.trie.build import thresholds
from enuf.scale.job import Job, Resources
from enuf.scale.training import train_within

if TYPE_CHECKING:
    from enuf.labelled.classifier import Classifier, Regressor


@verb
def train(
    *inputs: Any, **given: Unpack[groups.TrainOptions]
) -> "Model | ClassModel | Classifier | Regressor":
    """Train an n-gram model on files, folders, iterables of strings or token lists, or count files.

    With a `label`, train a model of that column of a table.
    """
    if "label" in given:
        from enuf.api.tables import train_table  # PyArrow is slow to load

        return train_table(inputs, settle(given, groups.TableTraining, "labelled data"))
    options = settle(given, groups.TextTraining, "text; for labelled data, name the label")
    texts, held_out = inputs_of(inputs), paths_or_texts(options["held_out"])
    estimator, output = estimator_of(options), options["output"]
    if held_out is not None and not estimator.needs_held_out:
        raise UsageError(f"{estimator.name} has nothing to tune on held-out text")
    check_apart("held-out", held_out, texts)
    listed = holds_counts(texts, options["format"])
    recipe = recipe_of(options, counts=listed)
    prune = thresholds(options["prune"], recipe.order)
    if output is not None:
        (model_format if recipe.classes is None else check_name)(output)
        check_output(output, [*texts, recipe.vocab, held_out, recipe.classes])
    resources = Resources(**pick(options, shared.Resumable))
    weights, unk = options["source_weights"], options["unk"]
    check_unknown(unk)
    if recipe.classes is not None and (unk or weights is not None):
        raise UsageError("a model with classes takes neither unk nor source weights")
    if weights is None:
        job = Job(
            texts,
            recipe,
            resources,
            None if unk else output,
            listed=listed,
            settings=(estimator, prune),
        )
        model = train_within(job, estimator, prune, held_out, options["seed"])
    elif listed or resources != Resources():
        raise UsageError("source weights work only on text, and only in memory")
    else:
        model = train_weighted(texts, weights, recipe, estimator, prune)
    if unk and isinstance(model, Model):
        model = with_unknown(model, unk)
    if output is not None and (unk or weights is not None):
        model.save(output)
    return model
