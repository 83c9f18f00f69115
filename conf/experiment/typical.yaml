# @package _global_
question: Is HG slow on random grammars too, or only on the counterexample?
grids:
  - data: counterexample,random
    data.seed: range(0,20)
    n: range(5,13)
    rule: perceptron,truncated,edra
    seed: range(0,3)
