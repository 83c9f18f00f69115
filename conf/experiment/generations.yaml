# @package _global_
question: Which metrical languages survive generations of learners, and are they those that many rankings give?
generations: 10
grids:
  - data: metrics
    data.language: range(1,125)
    rule: gla
    parse: rip,eip
    noise: gaussian
    initial: 10
    rate: 0.1
    max_data: 10000
    stop: never
    seed: range(0,3)
