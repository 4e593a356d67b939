"""Finds and reads the folders that `python -m scripts.record_release` wrote."""

import json
from pathlib import Path


class Recording:
    def __init__(self, folder):
        self.folder = folder
        self.commit = folder.name
        self.facts = json.loads((folder / "facts.json").read_text())

    def read_surface(self):
        return json.loads((self.folder / "surface.json").read_text())

    def read_answers(self):
        answers = {}
        for line in (self.folder / "answers.jsonl").read_text().splitlines():
            entry = json.loads(line)
            answers[entry["question"]] = entry["answer"]
        return answers


RECORDINGS = [Recording(path.parent) for path in sorted(Path(__file__).parent.glob("*/facts.json"))]
