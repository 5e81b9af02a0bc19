"""Holds what a clinic runs: loading a trained model, predicting and explaining."""
