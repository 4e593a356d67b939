"""Reads the tables that the project ships in its folder `data`."""

import csv
from importlib.resources import files


def read_shipped_table(file_name: str) -> list[dict[str, str]]:
    csv_file = files("leaderboard") / "data" / file_name
    return list(csv.DictReader(csv_file.read_text("utf-8").splitlines()))
