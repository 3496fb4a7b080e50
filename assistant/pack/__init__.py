"""The monthly pack, as a deck and as a page."""
