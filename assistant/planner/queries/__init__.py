"""Clauses put together as a query of the clients."""
