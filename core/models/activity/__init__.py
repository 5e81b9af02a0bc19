"""Predicts the activity level of a 15-minute epoch, for devices that give none."""
