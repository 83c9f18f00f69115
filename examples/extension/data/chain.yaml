_target_: my_lab.Chain
steepness: 1
