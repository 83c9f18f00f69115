# @package _global_
question: Is HG slow on real phonology, as inputs grow longer and constraints more numerous?
# Each system has the languages of HG for the HG learners, and those of OT for the OT learner. The
# loser is Magri's, so that the counts can be set beside his.
grids:
  - &syllables
    data: syllables
    data.max_length: 2,4
    data.language: all
    rule: perceptron,truncated
    loser: uniform
    seed: range(0,3)
  - &voicing
    <<: *syllables
    data: voicing
    data.max_length: 3,4
  - &footing
    <<: *syllables
    data: footing
    data.max_length: 4,6
    data.without: "[],[FootLeft,FootRight,Headed],[FootLeft,FootRight,Headed,NonFinality,*FootFoot]"
  - { <<: *syllables, rule: edra, data.language: ot }
  - { <<: *voicing, rule: edra, data.language: ot }
  - { <<: *footing, rule: edra, data.language: ot }
  - data: counterexample
    n: 5,7,10
    rule: perceptron,truncated,edra
    seed: range(0,3)
