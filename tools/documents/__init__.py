"""Retrieval from the model cards and the governance notes."""
