"""Step 3: from a clients column's name and values to its role and description."""
