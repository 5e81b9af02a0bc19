"""Photos and videos become tags. Everything here but `tagging` needs the `photos` extra."""
