"""What a table's forecast adds about which data to buy."""

from dataclasses import dataclass, replace
from typing import Self

from enuf.base.arrays import Integers
from enuf.base.errors import OptionError
from enuf.buying import budget, suspects
from enuf.buying.saving import simulate_saving
from enuf.buying.slices import slice_numbers, table_slices
from enuf.forecasting.answer import Question, conclude
from enuf.forecasting.study import Study
from enuf.labelled.dataset import Dataset
from enuf.labelled.goal import Goal


@dataclass(frozen=True)
class Shopping:
    """The user's further questions, checked before anything slow is done."""

    dataset: Dataset
    is_sliced: bool
    numbers: tuple[list[str], Integers] | None
    budget: int | None
    check_labels: bool

    @classmethod
    def of(cls, dataset: Dataset, by: str | None, budget: int | None, check_labels: bool) -> Self:
        labels = dataset.goal.labels
        numbers = None if by is None else slice_numbers(dataset.features.table, by, labels.column)
        if by is not None and (labels.kind == "tags" or (labels.kind == "numbers" and not numbers)):
            raise OptionError("by", "needs whole rows in classes, slices or sources")
        if check_labels and labels.kind != "classes":
            raise OptionError("check_labels", "needs one class for each row")
        Goal.of(labels, ["log_loss"] * check_labels)  # which refuses too many classes
        return cls(dataset, by is not None, numbers, budget, check_labels)

    def advise(self, study: Study, question: Question, seed: int) -> Study:
        dataset, overall = self.dataset, study.projections.get(self.dataset.goal.main)
        if overall is None or study.too_little:
            return study
        learner = next(each for each in dataset.learners if each.name == study.learner)
        target = conclude(study, question).target
        if target and target.verdict == "reachable":
            study = replace(study, saving=simulate_saving(dataset, learner, seed))
        if self.is_sliced:
            slices = table_slices(
                dataset, self.numbers, dataset.held_out(learner, seed), overall, self.budget
            )
            study = replace(
                study, slices=slices, remarks=(*study.remarks, budget.in_words(slices, study.noun))
            )
        if self.check_labels:
            found = suspects.find_suspects(dataset, learner, overall, seed)
            study = replace(
                study, suspects=found, remarks=(*study.remarks, suspects.in_words(found, overall))
            )
        return study
