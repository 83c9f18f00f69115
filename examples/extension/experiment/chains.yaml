# @package _global_
question: Does a Perceptron that ignores the size of a difference learn a chain as fast?
grids:
  - data: chain
    n: range(3,8)
    rule: sign,perceptron
    seed: range(0,5)
