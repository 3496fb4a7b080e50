"""What the tools of analysis share: the rows that they hand to the engine, and its rules in words."""
