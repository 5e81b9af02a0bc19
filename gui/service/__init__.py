"""The Service page."""
