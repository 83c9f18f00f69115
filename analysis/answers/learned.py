"""What one learner makes of a user's tableaux."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from analysis.answers.base import UNLISTED
from analysis.answers.evidence import about_ties, unheard_ties
from analysis.answers.failure import Failure, failure_of
from analysis.answers.prediction import Fit
from analysis.answers.tabular import with_download
from analysis.answers.weights import Estimated
from analysis.documents import Block, Document, Heading, Note, Table, counted
from analysis.documents.tableaux import Sheet, Style
from learners.base import InputError
from learners.engines import trainer_of
from learners.training.task import Task
from learners.training.trainer import MAX_ERRORS, Run, data_marks

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from analysis.documents.pages import Format

FIGURE_INCHES = 5.5  # so that it can share a sheet with the weights


@dataclass(frozen=True)
class Learned(Estimated):
    """A trained learner: its grammar, how that fits, and how sure it is."""

    rule: str
    seed: int
    status: str
    errors: int
    data_seen: int | None
    run: Run = field(repr=False, metadata=UNLISTED)
    task: Task = field(repr=False, metadata=UNLISTED)
    test: Fit | None = None
    tested_on: str | None = None
    fold_log_likelihoods: list[float] | None = None  # of the test

    @cached_property
    def failure(self) -> Failure | None:
        """Why its grammar gets some forms wrong, if it does."""
        return None if self.word_sd else failure_of(self.task, self.run)

    def json(self) -> dict[str, Any]:
        return super().json() | {"failure": self.failure and self.failure.json()}

    def plot(self, against: Literal["errors", "data"] = "errors") -> "Figure":
        """The learning curve. The run is repeated to get it."""
        from analysis.documents.figures.curves import curve_against_data, learning_curve

        if against == "data" and (not self.data_seen or self.is_batch):
            raise InputError("a curve against data needs a learner that counts them, one by one")
        run = Run(self.seed, trajectory=[])
        max_errors = self.errors if self._reached_max_errors else MAX_ERRORS
        trainer_of(self.task, self.run.engine).train([run], max_errors)
        if against == "errors":
            return learning_curve(run.path, list(self.weights), self.rule)
        counts = data_marks(self.data_seen or 0)
        steps = zip(counts, run.after(counts), strict=True)
        points = [(count, one.errors, one.weights) for count, one in steps]
        return curve_against_data(points, list(self.weights), self.rule)

    @property
    def is_batch(self) -> bool:
        return self.task.learner.is_batch

    @property
    def _reached_max_errors(self) -> bool:
        data_limit = self.task.schedule.data_limit(self.errors)
        return self.status == "capped" and self.data_seen != data_limit

    def write(
        self,
        path: str | PathLike[str],
        style: Style = "violation",
        title: str = "",
        kind: "Format | None" = None,
    ) -> None:
        """All that is printed, and the tableaux, as .html, .tex or .docx; or as `kind` says."""
        from analysis.documents.pages import write_page

        blocks = list(map(with_download, self._page()))
        if self.grammar:
            blocks += Sheet(self.task.tableaux, self.grammar, style).document(
                self._about_tableaux()
            )
        write_page(title or "A learned grammar", blocks, path, kind)

    def _page(self) -> Document:
        """The notes stand by the weights that they are about, and the long tables come last."""
        yield from self._opening()
        yield from self._for_a_reader()
        yield Heading("Grammar")
        yield from self._about_weights()
        yield from map(Note, self.notes)
        yield Heading("Fit")
        if self.task.learner.is_stochastic:
            from analysis.documents.figures.drawing import picture

            caption = "Observed against predicted shares. A perfect fit lies on the line."
            yield replace(picture("fit", caption, self.plot_fit()), inches=FIGURE_INCHES)
        yield from self._about_fit(are_tables_last=True)
        if self.word_sd:
            yield Heading("Words")
            yield from self._about_words()
        yield from self._about_failure()

    def _for_a_reader(self) -> Document:
        """What a terminal leaves to the manual."""
        if summary := self.task.learner.rule.summary:
            yield f"The learner, {self.rule}: {summary}"
        if self.errors:
            varies = " Where the data vary, even the best grammar goes on making them."
            yield (
                "An error is a datum on which the learner guessed wrong and changed its grammar, "
                f"which is how it learns.{varies * self.task.tableaux.has_variation}"
            )

    def _about_tableaux(self) -> Document:
        if self.unidentified:
            named = ", ".join(self.unidentified)
            yield Note(f"The tableaux show one choice among many for the weights of {named}.")
        elif self.unidentified is None:
            yield "The tableaux show the grammar of this run. Another run may end otherwise."

    def document(self) -> Document:
        yield from self._opening()
        yield from self._about_weights()
        yield from self._about_words()
        yield ""
        yield from self._about_fit()
        yield from map(Note, self.notes)
        yield from self._about_failure()

    def _opening(self) -> Document:
        data = self.task.tableaux
        if self.grammar and not self.task.learner.is_stochastic:
            yield from about_ties(unheard_ties(self.grammar.listed(data)))
        yield f"{self.outcome}\n"

    def _about_fit(self, are_tables_last: bool = False) -> Document:
        """A terminal is read from its end, and a page from its top."""

        def scored(table: Table, measures: Document) -> list[Block]:
            return [*measures, table] if are_tables_last else [table, *measures]

        if self.task.tableaux.gen and self.grammar and self.grammar.sums_over_gen:
            yield "Probabilities are summed over all that Gen makes, listed here or not.\n"
        yield from scored(self.table(), self.measures(for_each_token=self.test is not None))
        if self.test:
            yield f"\nTested on {self.tested_on}:\n"
            measures = self.test.measures("test ", for_each_token=True)
            yield from scored(self.test.table("test"), measures)

    def _about_failure(self) -> Document:
        if self.failure:
            yield ""
            yield Heading("Why it failed")
            yield from self.failure.document()

    @property
    def outcome(self) -> str:
        learner = self.rule if self.noise == "none" else f"{self.rule} with {self.noise} noise"
        if margin := self.task.learner.rule.traits().margin:
            learner += f" {'with' if self.noise == 'none' else 'and'} a margin of {float(margin):g}"
        if self.is_batch:
            whole = "all the training" if self.test and not self.fold_log_likelihoods else "all the"
            amount = f"{self.data_seen:,}" if self.data_seen else whole
            return f"{learner} was fitted to {amount} data"
        errors = counted(self.errors, "error")
        if self.status == "converged":
            ended = "stopped" if self.task.learner.is_stochastic else "converged"
            return f"{learner} {ended} after {errors}"
        if self._reached_max_errors or self.data_seen is None:
            return f"{learner} reached its limit after {errors}, without converging"
        trained = f"{learner} was trained on {self.data_seen:,} data, with {errors}"
        return (
            f"{trained}, and did not converge" if self.task.schedule.stops_when_learned else trained
        )

    def _scored(self) -> dict[str, Fit]:
        return {"training": self, "test": self.test} if self.test else {"all": self}

    def _panels(self) -> dict[str, Fit]:
        own = ", with each word's own adjustments" if self.word_sd else ""
        tested = {f"Tested on {self.tested_on}": self.test} if self.test else {}
        return {f"{self.rule} on its training data{own}": self, **tested}
