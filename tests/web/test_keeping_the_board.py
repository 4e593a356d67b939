"""A reader who follows links from a run on Hard stays on Hard, and meets no missing page."""

import re
from html import unescape
from urllib.parse import parse_qs, urldefrag, urljoin, urlsplit

import pytest
from django.urls import resolve

from leaderboard.models import Board, Job, Run
from scoring.models import Evaluation
from tests.support import files, site
from tests.support.real import GRON
from tests.support.trials import finish_task

# These parts of a page lead off the board on purpose, and say so.
_WAYS_OFF_THE_BOARD = (
    r'<a class="brand".*?</a>',
    r"<footer.*?</footer>",
    r'<nav class="boards".*?</nav>',
    r'<details class="left-out".*?</details>',
    r"This run was made on <a.*?</a>",
)


def links_on(address, html):
    other_html = re.sub("|".join(_WAYS_OFF_THE_BOARD), "", html, flags=re.DOTALL)
    for href in re.findall(r'<a [^>]*?href="([/?][^"]*)"', other_html):
        yield urldefrag(urljoin(address, unescape(href))).url


def kind_of(address):
    """Returns what addresses that differ only in their values have in common."""
    parts = urlsplit(address)
    query = parse_qs(parts.query)
    return resolve(parts.path).view_name, query.get("board", [""])[0], "step" in query, GRON in parts.path


@pytest.mark.django_db
def test_every_kind_of_link_keeps_the_board(client, tmp_path, monkeypatch):
    hard_task = Board.objects.get(pk="hard").tasks.order_by("counted_count").first().id
    evals = {task: files.records(failing=1, task=task) for task in (hard_task, GRON)}
    site.imported(files.add_trajectory(files.run_folder(tmp_path / "run", evals), hard_task))
    site.imported(files.scored_folder(tmp_path / "rival", 0.5))
    monkeypatch.setattr("tests.support.trials.example_tests", files.counted)
    evaluation = Evaluation.objects.create(name="run", revision=Run.objects.get(pk="run").revision)
    for task_id in evals:
        finish_task(evaluation.tasks.create(task_id=task_id, solution={}, job=Job.objects.create()), tmp_path)

    start = "/runs/run/?board=hard"
    to_visit = [(start, "the start")]
    seen_kinds = {kind_of(start)}
    while to_visit:
        address, origin = to_visit.pop(0)
        response = client.get(address)
        assert response.status_code == 200, f"{address} from {origin}"
        board = response.context.get("board") if response.context else None
        if board is None or "text/html" not in response["Content-Type"]:
            continue
        assert board.slug == "hard", f"{address} from {origin}"
        for link in links_on(address, response.text):
            # A download's address has no final slash, and it has no links to follow.
            if kind_of(link) not in seen_kinds and urlsplit(link).path.endswith("/"):
                seen_kinds.add(kind_of(link))
                to_visit.append((link, address))

    visited_routes = {kind[0] for kind in seen_kinds}
    assert visited_routes >= {"trajectory", "outcome", "task", "configuration", "compare", "scoring:replay"}
