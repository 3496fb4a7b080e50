"""Checking the audit log, and the evidence bundle."""
