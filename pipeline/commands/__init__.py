"""One module for each command: `add_arguments`, `run`, and examples as its docstring."""
