"""One job on some input: whether it fits in memory, and if not, its way to the scratch folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from enuf.base.errors import DataError, UsageError
from enuf.base.files import PathName
from enuf.base.work import thread_count, working
from enuf.counting.ngrams.count import MAX_TOKENS
from enuf.data.inputs import Input, describe
from enuf.models.ngram.training import Recipe
from enuf.scale.budget import SMALL, WORD_BYTES, Budget, counting_bytes, spell
from enuf.scale.buffered_text import Held, Text
from enuf.scale.resuming import begin, clear, identity, owning, resume, scratch_for, was_begun
from enuf.scale.spilling import Spilled, spill
from enuf.scale.workers import start_workers


@dataclass(frozen=True)
class Resources:
    """What a job may use. These are the options of the same names."""

    memory: int | str | None = None
    scheduler: Any = None
    scratch: PathName | None = None
    resumable: bool = False


class Job:
    """Ask `fits`. Then work in memory with this job's `recipe`, or in parts inside `spilled`."""

    def __init__(
        self,
        inputs: Sequence[Input],
        recipe: Recipe,
        resources: Resources,
        output: PathName | None = None,
        *,
        listed: bool = False,
        settings: object = None,
    ) -> None:
        """`listed` inputs are count files. Only a job with equal `settings` resumes this one."""
        self.inputs, self.listed, self.output = inputs, listed, output
        self._resources, self._settings = resources, (listed, settings)
        self._budget = None if resources.memory is None else Budget.of(resources.memory)
        self._scratch = scratch_for(output, resources.scratch)
        fixed = recipe.vocabulary() if recipe.classes is None else None
        self._held = Held(**vars(recipe), text=Text(inputs, recipe.reading, fixed))
        self.recipe = self._held if recipe.classes is None else recipe

    @property
    def budget(self) -> Budget:
        self._budget = self._budget or Budget.of(None)
        return self._budget

    @property
    def notices(self) -> tuple[str, ...]:
        return self._budget.notices if self._budget else ()

    def threads(self, each: int = 0) -> int:
        """How many threads have room, if each needs this many bytes."""
        return self._budget.threads(thread_count(), each) if self._budget else thread_count()

    def fits(self, weight: float = 1.0, only_in_memory: str | None = None) -> bool:
        """Whether to work in memory, on a job that takes `weight` times what counting does.

        An `only_in_memory` says why the job cannot run in parts. It is then refused if it must.
        """
        memory, remote = self._resources.memory, self._resources.scheduler is not None
        if only_in_memory and remote:
            raise UsageError(f"{only_in_memory}, so it cannot use a scheduler")
        if remote or (not only_in_memory and was_begun(self._scratch)):
            return False
        if only_in_memory and memory is None:
            weight /= 3  # only the worst text needs the whole estimate, so try

        def has_room(tokens: float, words: int) -> bool:
            need = tokens * counting_bytes(self.recipe.order) * weight + words * WORD_BYTES
            small = memory is None and need < SMALL
            return small or (need < self.budget.spare and tokens <= MAX_TOKENS)

        if self.listed or self.recipe is not self._held:  # these are read afresh
            size = self._held.text.stored_bytes()
            fits = bool(only_in_memory) if size is None else has_room(size / 3, 0)
        else:
            with working(self.threads()):
                fits = self._held.text.fits(has_room)
        if only_in_memory and not fits:
            total = spell(self.budget.total)
            raise UsageError(
                f"{only_in_memory}, and {describe(self.inputs)} may not fit in {total}"
            )
        return fits

    @contextmanager
    def spilled(self) -> Iterator[Spilled]:
        """Spill the input, or find it spilled. The scratch folder goes when the block ends."""
        scratch, budget, job = self._scratch, self.budget, identity(self._held, self._settings)
        try:
            with (
                working(self.threads()),
                owning(scratch, resumable=self._resources.resumable),
                start_workers(self._resources.scheduler) as workers,
            ):
                workers.check(scratch)
                spilled = resume(job, workers, scratch, budget, listed=self.listed)
                if spilled is None:
                    clear(scratch)
                    spilled = spill(self._held, workers, scratch, budget, listed=self.listed)
                    begin(job, spilled)
                yield spilled.noting(*self.notices)
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = str(error.strerror or error).lower()
            raise DataError(f"{scratch.parent}: cannot use scratch files: {cause}") from None
