"""Makes what leaves the product: PDFs, tables and JSON."""
