"""Finds the public pages of a server from the list of routes, so that a new page is tested unasked."""

from tests.browser.invented import BEST_SAMPLE_RUN, SAMPLE_RUN
from tests.support.real import RUN, SEQTK
from tests.support.routes import GENERAL, READS, address

# Each server has a board, a run on it and a second run to compare that with.
_SUBJECTS_BY_SERVER = {
    "sample": ("sample", SAMPLE_RUN, BEST_SAMPLE_RUN),
    "real": ("official", RUN, "20260507_mini-v2.2.6_gpt-5-5-xhigh"),
}


def public_pages(tab, server_name, *, containing):
    """Returns the address of each public page whose HTML has the text `containing`."""
    board, run, other_run = _SUBJECTS_BY_SERVER[server_name]
    # The home page is the page of a board.
    names = [name for name in (*READS, *GENERAL) if "api" not in name and name != "home"]
    paths = [address(name, run=run, board=board, task=SEQTK) for name in names]
    paths.append(f"/compare/?board={board}&a={run}&b={other_run}&task={SEQTK}")
    if server_name == "sample":
        paths.append("/snapshots/second/?since=first")

    pages = []
    for path in paths:
        # A download has a file's extension, and some take seconds to make.
        is_download = not path.partition("?")[0].endswith("/")
        if not is_download and containing in tab.request.get(path).text():
            pages.append(path)
    return pages
