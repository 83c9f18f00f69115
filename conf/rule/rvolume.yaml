_target_: learners.rules.RVolume
