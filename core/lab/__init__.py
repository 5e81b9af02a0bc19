"""What a researcher runs: training, evaluation and the papers' methods. No visit imports it."""
