"""Build matrices: few rows that hold every combination of a few options."""
