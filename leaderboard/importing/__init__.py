"""Results on their way in: read, drafted, planned and published."""
