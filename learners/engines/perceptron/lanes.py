"""What both kernels work on: some simulations, each in a lane, and where each must stop."""

from dataclasses import dataclass

from learners.base import Bools, Ints

# The two tallies of `split`, which are linear in the weights: its hash before that is scrambled,
# and the clock less the stretch's end.
HASH, OVERTIME = 0, 1
# The hash is scrambled by the finaliser of Wang Yi's generator wyrand, with its constant.
WYRAND = 0xE7037ED1A0B428DB
# A kernel returns once its lanes have waited for this many steps in all. So many take about as long
# as it takes to give them new work.
PATIENCE = 2**18


@dataclass
class Lanes:
    """Simulations that move together."""

    weights: Ints
    allowed: Ints  # the errors that each may still make
    words: Ints  # what it draws from: the four of a generator for `jump`, the tallies for `split`
    # What an error on each row adds to the tallies, and then what raising each weight by 1 does.
    tallies_by_move: Ints | None = None

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, which: Bools | Ints) -> "Lanes":
        own = self.weights[which], self.allowed[which], self.words[which]
        return Lanes(*own, self.tallies_by_move)

    def __setitem__(self, which: Bools, some: "Lanes") -> None:
        self.weights[which] = some.weights
        self.allowed[which] = some.allowed
        self.words[which] = some.words
