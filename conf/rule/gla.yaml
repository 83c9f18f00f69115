_target_: learners.rules.GLA
