"""Looking after a whole site: setting it up, backing it up, restoring it and checking it."""
