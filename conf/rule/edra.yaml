_target_: learners.rules.EDRA
promotion: 0.5 # c, in c·ℓ/w
