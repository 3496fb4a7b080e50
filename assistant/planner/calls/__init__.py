"""Builders of the arguments of every tool but the query."""
