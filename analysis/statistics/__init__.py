"""How sure a fit is: standard errors, intervals, and whether words differ."""

# The chance that the truth is beyond one end of an interval.
TAIL = 0.025
CONFIDENCE = 1 - 2 * TAIL
