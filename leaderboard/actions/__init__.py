"""What an admin changes on the site, and the transaction in which every write runs."""
