_target_: learners.rules.MaxMargin
