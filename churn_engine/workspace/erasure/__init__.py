"""Removing a client from everything that a workspace holds, and dropping old runs."""
