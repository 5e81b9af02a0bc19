"""Turns photos and videos into tags. Everything here but `tagging` needs the `photos` extra."""
