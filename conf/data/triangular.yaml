_target_: learners.sources.families.Triangular
