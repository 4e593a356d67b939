"""A solution's page and API route, and the admin's choice of who may open them."""

import tarfile

import jsonschema
import pytest

from leaderboard.actions import runs
from leaderboard.actions.solutions import close_solutions, open_solutions
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Run, blobs
from leaderboard.queries.solutions import search
from leaderboard.queries.solutions.stored import stored_solution
from tests.support import files, site
from tests.support.real import GRON, SEQTK
from tests.support.routes import with_nulls
from tests.support.solution_archives import add_solution

pytestmark = pytest.mark.django_db

PAGE = f"/runs/run/tasks/{GRON}/solution/"
ROUTE = f"runs/run/results/{GRON}/solution/"
KEY = "sk-" + "a1" * 15
MAIN = f'def greet():\n    print("<b>Hello</b>")\nTOKEN = "{KEY}"\n'
ENTRIES = {
    "README.md": "Say hello.\n",
    "src/main.py": MAIN,
    "compile.sh": "true\n",
    "executable": b"\0",
    "link": {"type": tarfile.SYMTYPE, "linkname": f"{KEY}.txt"},
    f"{KEY}.txt": "",
}


def import_run(folder, entries=ENTRIES, **options):
    files.run_folder(folder, {GRON: files.records(failing=1)}, files.manifest("run"))
    commands = ["ls", f"cat > src/main.py <<'EOF'\n{MAIN}EOF"]
    messages = [{"role": "assistant", "content": f"```bash\n{command}\n```"} for command in commands]
    files.write(folder / GRON / f"{GRON}.traj.json", {"messages": messages})
    site.imported(add_solution(folder, entries), **options)
    return Run.objects.get(pk="run")


@pytest.fixture
def run(tmp_path):
    return import_run(tmp_path / "run")


@pytest.fixture
def opened_run(run):
    open_solutions(run, "The submitter agreed.")
    return run


def test_solutions_are_private_until_opened_and_after_closing(run, client, admin_client, api):
    queries = ("", "?path=src/main.py", "?q=greet")
    addresses = [path + query for path in (PAGE, f"/api/v1/{ROUTE}") for query in queries]

    def statuses(visitor):
        return {visitor.get(address).status_code for address in addresses}

    assert (statuses(admin_client), statuses(client)) == ({200}, {404})
    assert "have not been opened to the public" in client.get(PAGE).text
    assert "Open to the public" in admin_client.get("/manage/runs/run/").text

    admin_client.post("/manage/runs/run/", {"action": "open-solutions", "reason": "Agreed."})
    assert statuses(client) == {200}
    etag = client.get(PAGE)["ETag"]

    admin_client.post("/manage/runs/run/", {"action": "close-solutions", "reason": "Asked."})
    assert (statuses(admin_client), statuses(client)) == ({200}, {404})
    assert client.get(PAGE, headers={"If-None-Match": etag}).status_code == 404
    assert [(event["detail"], event["reason"]) for event in api("history/")["results"][:2]] == [
        ("Its solutions were closed to the public.", "Asked."),
        ("Its solutions were opened to the public.", "Agreed."),
    ]


def test_a_later_revision_starts_private_and_closing_covers_the_earlier(opened_run, tmp_path, api):
    first_revision = opened_run.revision
    run = import_run(tmp_path / "again", {"secret.py": "pass"}, replace=True)
    api(ROUTE, 404)
    open_solutions(run, "Agreed.")
    close_solutions(run, "Asked.")
    runs.go_back_to(first_revision, "Better.")
    api(ROUTE, 404)


def test_withdrawing_a_run_hides_its_opened_solutions(opened_run, api, page):
    runs.withdraw(opened_run, "Doubtful.")
    api(ROUTE, 404)
    page(PAGE, 404)


def test_a_run_without_solutions_cannot_be_opened(tmp_path):
    site.imported(files.run_folder(tmp_path / "bare", {GRON: files.records()}))
    with pytest.raises(LeaderboardError, match="have no solutions"):
        open_solutions(Run.objects.get(pk="bare"), "Agreed.")


def test_the_tree_and_the_shape(opened_run, api, page):
    answer = api(ROUTE)
    shape = [answer[name] for name in ("source_files", "source_lines", "language", "largest_share")]
    assert shape == [2, 4, "py", 0.75]
    assert {file["path"]: file["role"] for file in answer["files"]} == {
        "README.md": "docs",
        "[key removed].txt": "other",
        "compile.sh": "source",
        "executable": "build",
        "link": "other",
        "src/main.py": "source",
    }
    text = site.text_of(page(PAGE))
    assert "Largest file 75.0%" in text
    assert "src/ 1 file main.py source 3 lines" in text


def test_a_file_has_linkable_lines_that_lead_to_their_step(opened_run, api, page):
    html = page(PAGE, path="src/main.py")
    assert '<p id="L2"><a href="#L2"' in html
    assert "&lt;b&gt;Hello" in html
    assert 'trajectory/?step=2#step-2">Step 2</a>' in html
    answer = api(ROUTE, path="src/main.py")
    assert (answer["text"], answer["steps"]) == (MAIN.replace(KEY, "[key removed]"), [2, 2, 2])


def test_a_key_is_neither_shown_nor_found(opened_run, api, page):
    for path in ("", "src/main.py", "link", "[key removed].txt"):
        assert KEY not in page(PAGE, path=path) + str(api(ROUTE, path=path))
    assert api(ROUTE, q=KEY[:8])["search"]["count"] == 0


def test_what_cannot_be_shown_says_why(opened_run, page):
    assert "This is a binary file" in page(PAGE, path="executable")
    assert "does not follow links" in page(PAGE, path="link")
    assert "This file is empty" in page(PAGE, path="[key removed].txt")
    assert "has no file “main.py”" in page(PAGE, 404, path="main.py")
    assert "have no solution" in page(PAGE.replace(GRON, SEQTK), 404)
    page(PAGE, 400, q="\0")
    stored_solution.cache_clear()
    blobs.delete(site.result().solution_blob)
    assert "missing in storage" in page(PAGE, 404)


def test_a_damaged_archive_says_so(tmp_path, admin_client):
    folder = files.run_folder(tmp_path / "run", {GRON: files.records()})
    files.write(folder / GRON / "submission.tar.gz", "not an archive")
    site.imported(folder)
    assert "The archive is damaged" in admin_client.get(PAGE).text


def test_the_search_puts_source_code_first_and_counts_what_it_leaves_out(opened_run, api, page, monkeypatch):
    assert 'solution/?path=src%2Fmain.py#L2">Line 2</a>' in page(PAGE, q="HELLO")
    monkeypatch.setattr(search, "MAX_MATCHES_LISTED", 1)
    match = {"path": "src/main.py", "line": 2, "before": 'print("<b>', "match": "Hello", "after": '</b>")'}
    assert api(ROUTE, q="hello")["search"] == {"count": 2, "files_not_searched": 0, "matches": [match]}
    monkeypatch.setattr(search, "MAX_SEARCHED_BYTES", len(MAIN) + len("true\n"))
    assert "The search left out 1 text file," in page(PAGE, q="say")


def test_the_last_copy_of_a_path_is_shown_and_a_late_line_is_on_its_page(tmp_path, api, page):
    entries = [("a.txt", "needle in the first copy"), ("a.txt", "\n" * 10_000 + "needle")]
    open_solutions(import_run(tmp_path / "run", entries), "Agreed.")
    assert api(ROUTE, q="needle")["search"]["count"] == 1
    assert "?path=a.txt&amp;page=2#L10001" in page(PAGE, q="needle")
    assert '<p id="L10001">' in page(PAGE, path="a.txt", page=2)


def test_the_answer_matches_the_schema(opened_run, client, api):
    schema = with_nulls(client.get("/api/schema/", {"format": "json"}).json())
    operation = schema["paths"]["/api/v1/runs/{run_id}/results/{task_id}/solution/"]["get"]
    expected = operation["responses"]["200"]["content"]["application/json"]["schema"]
    jsonschema.validate(api(ROUTE), expected)
    jsonschema.validate(api(ROUTE, path="src/main.py", q="hello"), expected)
