kind: cluster
address: null # HOST:PORT or auto; RAY_ADDRESS if not given
workers: null # one for each core of the cluster
slice_seconds: 2
