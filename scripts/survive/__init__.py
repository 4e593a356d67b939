"""Each trial puts a site under load or faults. docs/performance.md has the results."""
