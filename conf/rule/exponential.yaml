_target_: learners.rules.Exponential
