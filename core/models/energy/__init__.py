"""The calorie paper's networks: a benchmark, and never the default."""
