# @package _global_
question: Does the Perceptron stay just above its best case, out to trillions of errors?
grids:
  - n: range(10,18)
    rule: perceptron
    engine: split
    seed: range(0,3)
  - n: 18,19
    rule: perceptron
    engine: split
    seed: 0
