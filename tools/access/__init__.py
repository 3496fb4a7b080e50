"""What a view is made of: who asks, and their rows, columns, documents and turns. Nothing here knows a view."""
