"""The classic selectors: filters, wrappers and embedded methods."""
