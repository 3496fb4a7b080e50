"""Rules that rewrite runs of tags into conditions, figures, groups and changes."""
