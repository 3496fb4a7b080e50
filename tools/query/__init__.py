"""The algebra that questions about clients compile through: formulas, periods and the rows that they cover."""
