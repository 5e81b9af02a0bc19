"""The cases of `python -m benchmarks`, with their inputs and baselines."""
