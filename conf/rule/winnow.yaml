_target_: learners.rules.Winnow
