_target_: learners.rules.Kernel
degree: 1 # linear
