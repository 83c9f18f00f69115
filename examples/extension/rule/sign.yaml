_target_: my_lab.SignPerceptron
