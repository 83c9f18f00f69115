_target_: learners.rules.RCD
