"""Turns bytes into plain dataclasses and back, without Django."""
