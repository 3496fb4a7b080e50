"""Step 2: from a column of cells to numbers, dates, flags or text."""
