_target_: learners.noise.Noise
