"""The Overview tab of a patient's page."""
