"""What to tell people before they ask. The briefing, Portfolio and the monthly pack are all made from it."""
