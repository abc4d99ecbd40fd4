"""Private: the `qa-models` commands. Each module has `define(values)` and `run(values)`."""
