"""The gate before publishing: a delivery is compared with the run that it would follow."""
