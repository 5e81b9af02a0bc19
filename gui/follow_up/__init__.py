"""The Follow-up tab of a patient's page."""
