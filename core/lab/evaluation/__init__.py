"""Evaluation that any model can share: splits, baselines, calibration and fairness."""
