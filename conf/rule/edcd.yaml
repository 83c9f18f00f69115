_target_: learners.rules.EDCD
