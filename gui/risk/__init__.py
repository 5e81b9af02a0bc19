"""The Risk tab of a patient's page."""
