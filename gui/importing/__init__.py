"""The dialogs for importing files and undoing imports."""
