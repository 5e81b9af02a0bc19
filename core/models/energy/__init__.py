"""Estimates a bout's energy by METs, or by the calorie paper's networks as a benchmark."""
