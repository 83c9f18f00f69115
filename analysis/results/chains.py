"""A learner's chains of generations: the language of each generation, and the forms it heard."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy

from analysis.results import Results
from analysis.results.languages import Language, NamedLanguages
from analysis.results.series import Series
from learners.base import Floats
from learners.grammars.theory import Theory
from learners.training.speaking import Speaker
from learners.training.stored import Row, heard_in, stored_optima

CHAIN = ["data_id", "seed"]


@dataclass(eq=False)
class Chains:
    """Those of one series on one set of candidates, cut to a length that all have."""

    series: Series
    languages: NamedLanguages
    results: Results
    rows: list[list[Row]]  # by chain, and then by generation
    longer: int  # how many were cut
    broken: int  # how many were left out, as they crashed before that length

    @property
    def length(self) -> int:
        return len(self.rows[0])

    @cached_property
    def paths(self) -> list[list[Language]]:
        """For each chain, the language of its data and then that of each generation."""
        given = self.languages.given
        return [
            [given[self.results.language_name(chain[0])], *map(self._language, chain)]
            for chain in self.rows
        ]

    def _language(self, row: Row) -> Language:
        tableaux = self.results.tableaux[row["data_id"]]
        optimal = stored_optima(row, tableaux, self.series.learner)
        speaker = Speaker(row["data_id"], int(row["seed"]), int(row["generation"]))
        grammar = Theory.named(row["theory"]), np.array(row["weights"])
        return self.languages.of(speaker.winners(tableaux.sets, optimal, *grammar))

    @property
    def kept(self) -> Floats:
        """For each chain, 1 if it ends in the language in which it began."""
        return np.array([path[-1] == path[0] for path in self.paths], dtype=np.float64)

    def shares(self, form: int) -> Floats:
        """By chain and generation, its share of what was heard of its input; NaN if nothing was."""
        counts, tokens = self._heard
        with np.errstate(invalid="ignore"):
            shares = counts[:, [form]].toarray()[:, 0] / tokens[:, self.languages.sets.owners[form]]
        return shares.reshape(len(self.rows), self.length)

    @cached_property
    def mean_shares(self) -> pd.DataFrame:
        """A row for each form that was ever heard, and a column for each generation."""
        forms = np.flatnonzero(np.diff(self._heard[0].indptr))
        means = [pd.DataFrame(self.shares(form)).mean().to_numpy() for form in forms.tolist()]
        return pd.DataFrame(means, forms, range(1, self.length + 1))

    @cached_property
    def _heard(self) -> tuple["scipy.sparse.csc_array", Floats]:
        """For each run, the count of each form, and of each input."""
        sets, cells = self.languages.sets, []
        runs = [row for chain in self.rows for row in chain]
        for place, row in enumerate(runs):
            first = self.results.tableaux[row["data_id"]].observations
            heard = heard_in(row) or dict(zip(first.outputs, first.counts, strict=True))
            cells += [(place, form, count) for form, count in heard.items()]
        places, forms, counts = map(np.array, zip(*cells, strict=True))
        tokens = np.zeros((len(runs), len(sets.inputs)))
        np.add.at(tokens, (places, sets.owners[forms]), counts)
        shape = len(runs), len(sets.candidates)
        return scipy.sparse.csc_array((counts, (places, forms)), shape), tokens


def chains_in(results: Results) -> list[Chains]:
    """New languages are numbered here, from the commonest end down."""
    every = list(_chains(results))
    for languages in dict.fromkeys(chains.languages for chains in every):
        alike = (chains for chains in every if chains.languages is languages)
        languages.name_commonest_first(path[-1] for chains in alike for path in chains.paths)
    return every


def _chains(results: Results) -> Iterator[Chains]:
    for series in results.series if len(results.later) else ():
        later = results.later_runs(series)
        if later.empty or not series.has_known_outputs:
            continue
        runs = pd.concat([series.runs, later])
        # Languages of different names may have the same data, and then the same chains.
        runs = runs.drop_duplicates([*CHAIN, "generation"]).sort_values([*CHAIN, "generation"])
        candidates = runs.data_id.map(lambda key: results.tableaux[key].sets.digest)
        for digest, alike in runs.groupby(candidates.to_numpy(), sort=False):
            every = [chain.to_dict("records") for _, chain in alike.groupby(CHAIN)]
            # Those that finish first are no fair sample, so all are cut to the shortest.
            lengths = [len(chain) for chain in every if chain[1:] and _is_sound(chain)]
            if not lengths:
                continue
            length = min(lengths)
            rows = [one[:length] for one in every if len(one) >= length and _is_sound(one[:length])]
            longer = sum(one > length for one in lengths)
            broken = sum(not _is_sound(one[:length]) for one in every)
            yield Chains(series, results.languages(series)[digest], results, rows, longer, broken)


def _is_sound(chain: list[Row]) -> bool:
    return chain[-1]["status"] != "failed"
