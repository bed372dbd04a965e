"""What it takes for an answer to count as supported."""
