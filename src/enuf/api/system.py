"""`enuf.system` and `enuf.train_system`."""

from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, Unpack

from enuf.api import options as shared
from enuf.api import verb_options as groups
from enuf.api.verb import pick, settle, verb
from enuf.base.errors import check_choice
from enuf.forecasting.answer import Question
from enuf.systems.system import Assessment, System

_SYSTEMS: dict[str, tuple[str, Any]] = {
    "tagger": ("tagger:Tagger", groups.TaggerOptions),
    "senses": ("senses:senses", groups.SensesOptions),
    "attachment": ("attachment:Attachment", shared.Encoding),
    "compounds": ("compounds:Compounds", groups.CompoundsOptions),
    "class-attachment": ("class_attachment:ClassAttachment", groups.ClassAttachmentOptions),
}


@verb
def train_system(name: str, train: Any, **given: Unpack[groups.SystemTraining]) -> System:
    """Train one of the systems of Lauer's Table 1. It can `apply`, `evaluate` and `forecast`."""
    check_choice("the system", name, _SYSTEMS)
    maker, group = _SYSTEMS[name]
    options = settle(pick(given, groups.SystemSettings), group, name)
    trained: System = resolve_name(f"enuf.systems.{maker}")(train, **options)
    return trained


@verb
def system(name: str, **given: Unpack[groups.SystemOptions]) -> Assessment | list[str]:
    """Train a system and measure it, on `test` or by cross-validation; or `apply` it.

    `forecast`, `at` or `target` adds a forecast of its error with more training data.
    """
    if "apply" in given:
        settle(given, groups.Applying, "applying a system, which measures nothing")
    options = settle(given, groups.SystemOptions, "a system")
    question, seed = Question.of(options["at"], options["target"]), options["seed"]
    question.check_metric(["error"])
    trained = train_system(name, options["train"], **pick(given, groups.SystemSettings))
    if "apply" in given:
        return trained.apply(options["apply"])
    cases = None if options["test"] is None else trained.read(options["test"], labelled=True)
    assessment = trained.evaluate(cases, seed=seed)
    if not given.keys() & {"forecast", "at", "target"}:
        return assessment
    ahead = trained.forecast(cases, at=question.at, target=question.target, seed=seed)
    return replace(assessment, forecast=ahead)
