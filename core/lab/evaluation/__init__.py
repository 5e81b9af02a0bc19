"""Holds what any model can share: splits, training loops, baselines, scores and card tables."""
