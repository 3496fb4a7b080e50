"""Rebuilds the reader's weights from the corpus."""
