"""Generates fictitious patients for the demo, tests and benchmarks."""
