"""Planning a campaign, holding some clients back, and measuring what it did and for whom."""
