"""Asks a site questions, and turns its answers into plain data that can be stored and compared.

A question is a visitor and an address, such as `public /api/v1/boards/`. The visitors `token` and `team`
send an admin's and a submitter's API token. The visitors `admin` and `member` are those two, logged in.
"""

import csv
import gzip
import io
import json
import zipfile

import yaml

from scripts.record_release.site import Client

# The port differs from one start to the next, so answers name this address in its place.
_NEUTRAL_URL = "http://leaderboard.example"


def ask(url, questions, facts):
    """Returns each question's answer. `facts` has the password and the tokens, as in facts.json."""
    visitors = _visitors(url, facts)
    answers = {}
    for question in questions:
        visitor, address = question.split(" ", 1)
        response = visitors[visitor].get(address)
        media_type = response.headers.get("Content-Type", "").partition(";")[0]
        answer = {"status": response.status_code, "type": media_type}
        if response.is_redirect:
            answer["location"] = response.headers["Location"].replace(url, _NEUTRAL_URL)
        # What the pages behind a login hold is not promised, even where it is JSON.
        body = None if visitor in ("admin", "member") else _read_body(response, media_type, url)
        if body is not None:
            answer["body"] = body
            if address.startswith("/api/v1/feedback/"):
                # The quota comes back after a day, so this number would not last.
                body.pop("remaining", None)
        answers[question] = answer
    return answers


def _visitors(url, facts):
    visitors = {"public": Client(url), "token": Client(url, facts["token"]), "admin": Client(url)}
    visitors["admin"].log_in("admin", facts["password"])
    # The first release had no teams.
    if "team" in facts:
        visitors["team"] = Client(url, facts["team"]["token"])
        visitors["member"] = Client(url)
        visitors["member"].log_in(facts["team"]["member"], facts["password"])
    return visitors


def _read_body(response, media_type, url):
    """Returns None for pages, images and typeset tables, since their looks are not promised."""
    if media_type == "application/json":
        return json.loads(response.text.replace(url, _NEUTRAL_URL))
    if media_type == "text/csv":
        return _read_csv(response.content.decode("utf-8-sig").replace(url, _NEUTRAL_URL))
    if media_type == "application/gzip":
        return _read_csv(gzip.decompress(response.content).decode("utf-8-sig"))
    if media_type == "application/zip":
        return _read_zip(response.content)
    return None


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
