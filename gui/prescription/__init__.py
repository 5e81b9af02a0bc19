"""The Prescription tab of a patient's page."""
