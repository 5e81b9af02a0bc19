"""The screens for creating a clinic, signing in and unlocking."""
