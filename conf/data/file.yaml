# @package _global_
data:
  _target_: learners.formats.File
  path: null
  pairs: null # Praat's PairDistribution
  encoding: null
loser: optimum
