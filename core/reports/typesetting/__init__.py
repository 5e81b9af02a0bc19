"""Sets the text that reportlab cannot: right-to-left, joined, Chinese, Korean and the like."""
