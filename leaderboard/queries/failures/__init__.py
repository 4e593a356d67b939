"""Reads where and why a run fails: by module, by kind of test and by failure message."""
