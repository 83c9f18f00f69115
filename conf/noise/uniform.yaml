_target_: learners.noise.Uniform
delta: 2
