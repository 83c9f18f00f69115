# @package _global_
question: With the same capacity, how many mistakes do the OT and HG learners make?
grids:
  - data: counterexample,random
    data.rows: 200
    data.seed: range(0,5)
    n: range(4,13)
    rule: rvolume,mrcd,edra,perceptron,truncated
    seed: range(0,5)
