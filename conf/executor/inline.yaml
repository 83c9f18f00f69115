kind: inline
slice_seconds: 2
