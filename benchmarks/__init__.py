"""Speed and memory, which the tests leave alone. `make bench` runs them."""
