"""Predicts five-year all-cause mortality. The shipped model was trained on NHANES."""
