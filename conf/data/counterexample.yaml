_target_: learners.families.Counterexample
