_target_: learners.rules.LinearProgram
