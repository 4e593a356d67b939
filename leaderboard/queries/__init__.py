"""This package holds every read, as a typed result that pages, API routes and commands share."""
