"""The algebra that questions compile through: conditions, groups, measures and periods, as SQL and as words."""
