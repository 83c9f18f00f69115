_target_: learners.rules.MRCD
