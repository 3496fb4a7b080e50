"""Words: from text to tags, by the word lists and the table's own names."""
