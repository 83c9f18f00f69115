"""What results mean: exact theory, growth fits and the report. The names here are public."""

from analysis.theory.bounds import Bounds
from analysis.theory.shattering import impossible_orientation, shattered_tableaux

__all__ = ["Bounds", "impossible_orientation", "shattered_tableaux"]
