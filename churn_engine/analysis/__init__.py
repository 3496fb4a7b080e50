"""Analyses of what happened, on a DataFrame or on rows that stay in DuckDB."""
