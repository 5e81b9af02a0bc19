"""The model lab: training, comparing and activating models."""
