"""Reads and writes the file formats that the site imports, exports and stores, without Django."""
