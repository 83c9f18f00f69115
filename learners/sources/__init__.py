"""Where tableaux come from: a file, or a generator with settings."""

from learners.sources.families import Counterexample, Family, Pater, Random, Triangular
from learners.sources.metrics import Metrics
from learners.sources.systems import Footing, Syllables, Voicing

# The generators. Each name can stand for a FILE on the command line.
FAMILIES: dict[str, type[Family]] = {
    family.name: family
    for family in (Counterexample, Pater, Triangular, Random, Metrics, Syllables, Footing, Voicing)
}
