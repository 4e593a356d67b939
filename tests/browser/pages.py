"""Finds a server's public pages from the list of routes, so that a new page is tested unasked."""

from tests.browser.invented import BEST_SAMPLE_RUN, RUN_WITH_TRAJECTORY, SAMPLE_RUN
from tests.support.real import RUN, SEQTK
from tests.support.routes import GENERAL, READS, address

_HEADLINE_RUN = "20261005_mini-v2.4.5_opus-5.5-xhigh"
_BOARD_AND_RUN_BY_SERVER = {"sample": ("sample", SAMPLE_RUN), "real": ("official", RUN)}
# These views show what their routes' plain addresses do not.
_MORE_PATHS_BY_SERVER = {
    "sample": [
        f"/compare/?a={SAMPLE_RUN}&b={BEST_SAMPLE_RUN}&task={SEQTK}",
        f"/runs/{_HEADLINE_RUN}/?board=official",
        "/boards/sample/lenses/ever-passed/?board=sample",
        "/snapshots/second/?since=first",
    ],
    "real": [
        f"/compare/?a={RUN}&b=20260508_mini-v2.2.6_gpt-5-5-xhigh",
        f"/compare/?a={RUN}&b={_HEADLINE_RUN}",
    ],
}
# Several tests search the same pages, so each is fetched once.
_html_by_url = {}


def public_pages(server, server_name, *, containing):
    """Returns the address of each public page whose HTML has the text `containing`."""
    return [path for path in _paths(server_name) if containing in _html_of(server, path)]


def _paths(server_name):
    board, run = _BOARD_AND_RUN_BY_SERVER[server_name]
    paths = []
    for name in (*READS, *GENERAL):
        if name == "trajectory" and server_name == "sample":
            paths.append(address(name, run=RUN_WITH_TRAJECTORY, task=SEQTK))
        # The home page is the page of a board.
        elif "api" not in name and name != "home":
            paths.append(address(name, run=run, board=board, task=SEQTK))
    # A page's path ends with a slash, and a download's does not.
    return [path for path in paths if "/?" in path] + _MORE_PATHS_BY_SERVER[server_name]


def _html_of(server, path):
    url = server.url + path
    if url not in _html_by_url:
        _html_by_url[url] = server.get(path)
    return _html_by_url[url]
