"""The Diary tab of a patient's page."""
