"""Asks a site questions, and turns its answers into plain data that can be stored and compared.

A question is a visitor and an address, such as `public /api/v1/boards/`.
"""

import csv
import io
import json
import zipfile

import yaml

from scripts.record_release.site import Client

# The port differs from one start to the next, so answers name this address in its place.
_NEUTRAL_URL = "http://leaderboard.example"


def ask(url, questions, token, password):
    """Returns each question's answer."""
    visitors = {"public": Client(url), "token": Client(url, token), "admin": Client(url)}
    visitors["admin"].log_in(password)
    answers = {}
    for question in questions:
        visitor, address = question.split(" ", 1)
        answers[question] = _as_answer(visitors[visitor].get(address), url)
    return answers


def _as_answer(response, url):
    """Pages and images keep only their status and type, since their looks are not promised."""
    media_type = response.headers.get("Content-Type", "").partition(";")[0]
    answer = {"status": response.status_code, "type": media_type}
    if media_type == "application/json":
        answer["body"] = json.loads(response.text.replace(url, _NEUTRAL_URL))
    elif media_type == "text/csv":
        answer["body"] = _read_csv(response.content.decode("utf-8-sig").replace(url, _NEUTRAL_URL))
    elif media_type == "application/zip":
        answer["body"] = _read_zip(response.content)
    return answer


def _read_csv(text):
    rows = []
    for row in csv.DictReader(io.StringIO(text)):
        rows.append({column: _number_or_text(cell) for column, cell in row.items()})
    return rows


def _number_or_text(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def _read_zip(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: _read_member(name, archive.read(name).decode()) for name in archive.namelist()}


def _read_member(name, text):
    if name.endswith(".json"):
        return json.loads(text)
    if name.endswith(".yaml"):
        # This loader leaves dates as text, which JSON can hold.
        return yaml.load(text, yaml.BaseLoader)
    return text
