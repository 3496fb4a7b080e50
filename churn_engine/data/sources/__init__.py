"""Step 1: from a file or a query to a `Sheet` of cells."""
