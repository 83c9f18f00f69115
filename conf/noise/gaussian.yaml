_target_: learners.noise.Gaussian
sigma: 2
