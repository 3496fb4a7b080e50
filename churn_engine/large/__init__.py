"""Reading a bank that is too large for memory part by part, on one machine or on Spark."""
