"""Trains, compares and activates a clinic's models."""
