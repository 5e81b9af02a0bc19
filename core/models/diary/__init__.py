"""Reads what a diary entry says that its writer did, and for how long."""
