kind: local
workers: null # one for each core
slice_seconds: 2
