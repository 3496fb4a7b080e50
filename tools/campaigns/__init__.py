"""What the campaign tools, the call list, the Campaigns page and the export share."""
