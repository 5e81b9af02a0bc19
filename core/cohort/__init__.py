"""Many people at once: a study's rules, who needs attention, and statistics."""
