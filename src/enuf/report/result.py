"""A forecast as users hold it: the answer, and the ways to show it."""

from dataclasses import dataclass
from typing import Any, Self

from enuf.base.files import PathName
from enuf.forecasting.answer import Question, conclude
from enuf.forecasting.results import Answer
from enuf.forecasting.study import Study
from enuf.report.forecast import describe


@dataclass(frozen=True)
class Forecast(Answer):
    """How good a model is, how good it will be with more data, and what to collect."""

    @classmethod
    def of(cls, study: Study, question: Question) -> Self:
        return cls(**vars(conclude(study, question)))

    def plot(self, metric: str | None = None, *, ax: Any = None) -> Any:
        """Draw a metric's curve and forecast, by default the plan's. Returns Matplotlib axes."""
        from enuf.report.charts import plot

        return plot(self, metric, ax)

    def save_report(self, path: PathName, *, title: str = "") -> None:
        """Write the forecast as one offline HTML page. `title` says what the data is."""
        from enuf.report.html import save_report

        save_report(self, path, title)

    def _repr_html_(self) -> str:
        from enuf.report.html import for_notebook

        return for_notebook(self)

    def __str__(self) -> str:
        return describe(self)
