"""The Assessment tab of a patient's page."""
