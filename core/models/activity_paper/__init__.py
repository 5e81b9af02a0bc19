"""The activity paper's comparison of 16 algorithms. For study: no patient is shown its answers."""
