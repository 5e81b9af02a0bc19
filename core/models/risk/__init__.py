"""Five-year all-cause mortality, trained on NHANES."""
