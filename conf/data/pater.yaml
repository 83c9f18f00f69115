_target_: learners.families.Pater
