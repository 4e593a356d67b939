"""No table on any page cuts a number, breaks a word or hides its sorted column, at any width."""

from urllib.parse import urljoin

import pytest
from django.utils import timezone

from leaderboard.models import Job, Run, Worker
from scoring.models import Evaluation
from tests.browser.conftest import running_browser
from tests.browser.pages import public_pages
from tests.support import files, site, trials
from tests.support.solutions import RPN
from tests.support.tables import table_faults
from tests.web.staff.test_access import for_staff  # noqa: F401

# The first of these sorts by a column that a phone leaves out, and the second by the last column.
SORT_LINKS = """() => {
    const links = [...document.querySelectorAll("a.sort")];
    const optionalLink = links.find((link) => link.closest(".wide, .extra"));
    return [optionalLink, links.at(-1)].filter(Boolean).map((link) => link.href);
}"""
REMOVE_LATER_ROWS = "document.querySelectorAll('tbody tr:nth-child(n + 20)').forEach((row) => row.remove())"


@pytest.fixture
def browser():
    """Yields a browser for one test, because Django cannot roll a test back while a browser runs."""
    with running_browser() as chromium:
        yield chromium


@pytest.fixture
def staff_html_by_path(for_staff, admin_client, tasks_without_originals, tmp_path):  # noqa: F811
    """Renders every staff page that has a table, and a verification that found a difference."""
    site.command("load_tasks", tasks_without_originals, "--board=example")
    claim = {RPN: dict.fromkeys(trials.example_tests(RPN), True)}
    site.imported(files.run_folder(tmp_path / "claimed", score=claim), board="example")
    verification = Evaluation.objects.create(name="claimed", revision=Run.objects.get(pk="claimed").revision)
    task = verification.tasks.create(task_id=RPN, solution={}, job=Job.objects.create())
    trials.finish_task(task, tmp_path, failing=5, original_fails=1)
    now = timezone.now()
    Worker.objects.create(
        name="build.example.org:41870", queues=["imports"], concurrency=2, started=now, seen=now
    )

    paths = [path for path, _ in for_staff.values() if not path.startswith(("/api/", "/admin/"))]
    paths += ["/runs/claimed/verification/", verification.get_absolute_url()]
    responses = {path: admin_client.get(path) for path in paths}
    return {
        path: response.text
        for path, response in responses.items()
        if not response.streaming and b"<table" in response.content and b"<html" in response.content
    }


@pytest.mark.parametrize("server_name", ["sample", "real"])
def test_the_tables_of_every_public_page_fit(open_tab, server_name, request):
    server = request.getfixturevalue(f"{server_name}_server")
    tab = open_tab(server, java_script_enabled=False)
    paths = public_pages(server, server_name, containing="<table")
    faults = []
    for path in paths:
        tab.goto(path)
        # The real results add long names, but no columns, so the sorting is checked on the sample alone.
        sorted_urls = tab.evaluate(SORT_LINKS) if server_name == "sample" else []
        faults += [f"{path} at {fault}" for fault in table_faults(tab)]
        for url in sorted_urls:
            tab.goto(url)
            # The rows have been measured in their first order, so a few of them will do.
            tab.evaluate(REMOVE_LATER_ROWS)
            faults += [f"{url} at {fault}" for fault in table_faults(tab)]
    assert len(paths) > 10
    assert not faults, "\n".join(faults)


@pytest.mark.django_db
@pytest.mark.sqlite_only
def test_the_tables_of_every_staff_page_fit(staff_html_by_path, open_tab, sample_server):
    # The pages come from the test's database, and the server gives only their style sheets.
    tab = open_tab(sample_server, java_script_enabled=False)
    faults = []
    for path, html in staff_html_by_path.items():
        tab.route(
            urljoin(sample_server.url, path),
            lambda route, _, html=html: route.fulfill(body=html, content_type="text/html"),
        )
        tab.goto(path)
        tab.evaluate("document.querySelectorAll('details').forEach((details) => (details.open = true))")
        faults += [f"{path} at {fault}" for fault in table_faults(tab)]
    assert {"/runs/claimed/verification/", "/manage/status/"} < set(staff_html_by_path)
    assert not faults, "\n".join(faults)


def test_the_check_finds_each_kind_of_fault(open_tab, sample_server):
    tab = open_tab(sample_server)
    tab.set_content("""
        <div aria-label="Bad" style="overflow: auto"><table style="width: 500px; table-layout: fixed"><tr>
          <td style="width: 20px; overflow-wrap: anywhere">Claude</td>
          <td style="width: 10px; overflow: hidden">162</td>
          <th aria-sort="ascending">Cost</th>
        </tr></table></div>
    """)
    assert [fault for fault in table_faults(tab) if fault.startswith("360")] == [
        '360 px: "Bad" is wider than its box',
        '360 px: "Claude" is broken',
        '360 px: "162" leaves its cell',
        "360 px: the sorted column is out of view",
    ]
