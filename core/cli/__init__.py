"""Defines the commands, which parse arguments, call a workflow and print."""
