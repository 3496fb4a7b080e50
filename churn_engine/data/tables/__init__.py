"""Step 4: from columns to the checked and sorted tables of a `Bank`."""
