defaults:
  - _self_
  - noise: none
  - rule: perceptron
  - data: counterexample
  - executor: local
  - tracking: sqlite
  - experiment: paper
  # erclab has its own help, log and folders, and Hydra would load these for every choice.
  - override hydra/help: null
  - override hydra/hydra_help: null
  - override hydra/hydra_logging: null
  - override hydra/job_logging: null
  - override hydra/output: null
  - override hydra/env: null

# An experiment sets these two.
question: ""
grids: []

# Each of these can be an axis. So can rule, noise, data and their settings, and the other settings
# of a learner, whose defaults are in learners/training/defaults.py.
n: 5
seed: 0
engine: auto
# Here and in its noise a sweep follows Magri's protocol, unless it asks for the `usual` one.
loser: uniform

# These hold for the whole sweep.
out: null # results/<experiment>
max_errors: null # none where a theorem promises convergence, else 100,000
generations: 1 # each learns from max_data outputs of the one before
trajectory: false
report: true # if false, `erclab report` can write it later
skip: true # whether engine=split may count errors that it does not simulate
forecast: [] # sizes for which the report forecasts the errors
metrics: [] # functions of a finished run, such as my_lab.least_weight
