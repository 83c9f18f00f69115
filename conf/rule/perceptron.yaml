_target_: learners.rules.Perceptron
