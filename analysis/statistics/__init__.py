"""How sure a fit is: standard errors, intervals and tests."""

# The chance that the truth is beyond one end of an interval.
TAIL = 0.025
