# @package _global_
question: Do Magri's simulations replicate, with HG exponential and OT quadratic?
grids:
  - n: range(5,11)
    rule: perceptron,truncated,edra
    noise: none,uniform
    seed: range(0,10)
