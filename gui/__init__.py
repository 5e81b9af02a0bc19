"""Holds the window, with a folder for each screen.

Arithmetic, SQL and clinical rules belong in `core`.
"""
