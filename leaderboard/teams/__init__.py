"""What teams of submitters do, from their invitation to their request for publication."""
