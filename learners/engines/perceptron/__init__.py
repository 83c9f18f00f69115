"""The fast engines of the Perceptron, which go from error to error.

`jump` takes many runs at once. `split` takes the same steps, but in many places of one long run at
once. Each of its steps depends only on the seed and the weights, so two simulations that ever have
the same weights *meet*: they stay together from there on.

The words:

    clock     A sum of the weights that every error raises. It says how far on some weights are.
    stretch   The errors between two times of the clock. It is *joined* to the run, and counts,
              only when the run arrives with exactly the weights that it was entered with.
    guess     Weights near those that the run will have, from which a later stretch can begin.
    scout     A stretch from a guess that is far off on purpose. Errors are *skipped*, that is,
              counted without being simulated, only up to where several scouts have all met.
    lane      One of the simulations that a kernel moves on together: a run for `jump`, and a
              stretch for `split`.

The files:

    jump, split   The two engines. Nothing else here is used outside this folder.

    How `split` divides a run, in plain Python:
    forecast      The clock, the guesses and the run's length, from the matrix alone.
    stretches     What checkpoints hold and workers are lent.
    dividing      Cutting stretches, lending them, and joining them to the run.
    skipping      Sending scouts, and the skip.

    How both take their steps, from the top down:
    stepping      Choosing a kernel.
    few_lanes     The kernel with a vector for each lane.
    many_lanes/   The kernel with a vector for each row.
    lanes         What either is given.
    dynamics      What an error does, and how likely it is.
    simd          Writing their machine code.
"""
