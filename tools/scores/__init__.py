"""What the tools that use the models share: scores, their reasons, the ranking, and the rows held out to judge them."""
