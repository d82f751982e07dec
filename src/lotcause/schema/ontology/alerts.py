"""What watching a folder records."""
