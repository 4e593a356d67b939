"""Derives and stores what the site knows about trajectories and solutions, in a background job."""
