"""The Activity tab of a patient's page."""
