"""Importing, reviewing and exporting many people at once."""
