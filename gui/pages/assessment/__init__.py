"""The parts of the assessment form."""
