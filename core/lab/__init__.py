"""Holds what a researcher runs: training, evaluation and the papers' methods.

No visit imports it. `core.lab.kinds` says how to add a model.
"""
