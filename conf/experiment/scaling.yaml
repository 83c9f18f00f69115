# @package _global_
question: Do the growth curves hold far past n = 10?
grids:
  - n: range(5,15)
    rule: perceptron,truncated
    noise: none,uniform
    seed: range(0,10)
  - n: 5,6,7,8,9,10,12,14,20,30,50,75,100,150,200
    rule: edra
    noise: none,uniform
    seed: range(0,10)
