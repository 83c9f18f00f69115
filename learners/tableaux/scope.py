"""Which of a system's candidates some tableaux hold, for whatever needs more than those."""

from dataclasses import dataclass

from learners.document import Document, Note, counted


@dataclass(frozen=True)
class Scope:
    contenders_only: bool  # but for any observed outputs
    max_changes: int | None = None
    ambiguous: tuple[str, ...] = ()  # observed outputs that have several parses
    assumed: tuple[str, ...] = ()  # those that could also come about by more changes
    cut_ties: tuple[str, ...] = ()  # inputs with more outputs of equal violations than are listed

    def __str__(self) -> str:
        if self.contenders_only:
            return "the contenders"
        if self.max_changes is None:
            return "all that Gen makes"
        return f"all within {counted(self.max_changes, 'change')} of the input"

    def document(self) -> Document:
        if self.contenders_only:
            yield (
                "The candidates are the contenders: all that can win under some ranking or "
                "positive weights, and any other that was observed."
            )
        elif self.max_changes is None:
            yield f"The candidates are {self}."
        yield from map(Note, self.cautions())

    def cautions(self, needs_losers: bool = False) -> list[str]:
        """`needs_losers` is for a grammar under which a bounded candidate can be an output."""
        found = []
        if self.contenders_only and needs_losers:
            found.append(
                "Only the contenders are candidates here. MaxEnt, noisy weights and weights at or "
                "below zero give other candidates a chance too; --max-changes N, or "
                "data.max_changes=N in a sweep, lists all those within N changes."
            )
        if self.max_changes is not None:
            found.append(f"The candidates are {self}. One that needs more changes might win.")
        if self.ambiguous:
            found.append(self.about_ambiguity)
        if self.assumed:
            found.append(
                "An observed output is taken to come about by the fewest changes: "
                f"{self.assumed[0]}. To mean another, mark what is deleted as <t>, and what is "
                "inserted as {t}."
            )
        if self.cut_ties:
            found.append(
                f"For {counted(len(self.cut_ties), 'input')}, such as {self.cut_ties[0]}, so many "
                "outputs have equal violations that only some are listed."
            )
        return found

    @property
    def about_ambiguity(self) -> str:
        more = f", and so for {len(self.ambiguous) - 1:,} more" * (len(self.ambiguous) > 1)
        return (
            f"Structure is hidden: {self.ambiguous[0]}{more}. Type the one that you mean as the "
            "output, and a single syllable as .pat."
        )


def cautions_of(scope: Scope | None, needs_losers: bool = False) -> list[str]:
    return scope.cautions(needs_losers) if scope else []


def how_to_give_data(scope: Scope | None) -> str:
    return f"give {'outputs under [data], --forms' if scope else '--pairs'} or --language"
