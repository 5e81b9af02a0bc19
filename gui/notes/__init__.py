"""The Notes tab of a patient's page."""
