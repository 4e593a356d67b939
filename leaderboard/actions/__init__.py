"""Holds the changes that an admin makes to the site, and the transaction in which every write runs."""
