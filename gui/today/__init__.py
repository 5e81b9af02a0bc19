"""The Today page, on which a clinician starts."""
