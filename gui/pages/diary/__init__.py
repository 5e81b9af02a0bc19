"""The parts of the Diary tab."""
