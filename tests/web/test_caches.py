import gzip
from contextlib import ExitStack
from unittest.mock import patch

import pytest
from cachetools import LRUCache
from django.core.cache import cache

from leaderboard.actions import runs
from leaderboard.actions.strikes import strike
from leaderboard.actions.transactions import bump_data_version
from leaderboard.importing.simulation import simulate
from leaderboard.models import Ranks, Run
from leaderboard.queries.caching import cache_stamp, one_at_a_time
from leaderboard.queries.standings import rows_of
from leaderboard.web import response_cache
from tests.support import files, site
from tests.support.real import GRON, SEQTK

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("path", ["/", "/api/v1/boards/official/standings/"])
def test_a_repeated_request_takes_one_query_until_the_data_changes(
    client, tmp_path, path, django_assert_num_queries
):
    first = client.get(path)
    with django_assert_num_queries(2):
        again, packed = client.get(path), client.get(path, headers={"Accept-Encoding": "br, gzip"})
    assert again.content == gzip.decompress(packed.content) == first.content
    assert dict(again.headers) == dict(first.headers)
    site.imported(files.scored_folder(tmp_path / "newcomer", 0.5))
    assert "newcomer" in client.get(path).text


def test_what_staff_see_is_not_kept_and_they_get_nothing_kept(client, admin_client):
    site.board("private", [GRON], public=False)
    assert ["private" in visitor.get("/").text for visitor in (admin_client, client) * 2] == [True, False] * 2


def test_an_answer_is_kept_for_one_host(client):
    for host in ("localhost", "127.0.0.1"):
        assert (
            client.get("/api/v1/tasks/?page_size=1", headers={"Host": host})
            .json()["next"]
            .startswith(f"http://{host}/")
        )


def test_crawlers_cannot_grow_the_caches(client, monkeypatch):
    monkeypatch.setattr(response_cache, "entries", LRUCache(500_000, response_cache.entries.getsizeof))
    site.board("small", [GRON, SEQTK], simulated=True)
    ids = simulate(4, slug="small")

    def crawl(numbers):
        for n in numbers:
            bump_data_version()
            for path in (
                f"/boards/small/?ordering=-almost&search={n}",
                f"/boards/small/distribution/?threshold={n}",
                f"/compare/?a={ids[n % 4]}&b={ids[n // 4 % 4]}",
                f"/boards/small/lenses/listed/?from={n}",
            ):
                assert client.get(path).status_code == 200
            assert client.get(f"/boards/small/lenses/lens-{n}/").status_code == 404
        return len(cache._cache)

    assert crawl([0]) == crawl(range(1, 20))
    assert (
        400_000
        < sum(len(each.plain) + len(each.compressed) for each in response_cache.entries.values())
        < 500_000
    )


def test_a_runs_own_rank_is_always_the_boards(tmp_path):
    board = site.board("small", [GRON])

    def ranks():
        own = {run.id: rows_of(run.configuration, board) for run in Run.objects.shown_on(board)}
        assert own == {key: [site.row(key, "small")] for key in own}
        return {key: rows[0].rank for key, rows in own.items()}

    for name, failing, configuration in (("a", 1, ""), ("b", 2, ""), ("c", 9, "a")):
        folder = files.run_folder(tmp_path / name, {GRON: files.records(failing)})
        site.imported(folder, board="small", configuration=configuration)
    assert ranks() == {"a": 2, "b": 1, "c": 2}
    runs.withdraw(Run.objects.get(pk="c"), "Doubtful.")
    assert ranks() == {"a": 1, "b": 2}
    strike({GRON: files.counted()[:2]}, "Unfair.")
    assert ranks() == {"a": 1, "b": 1}
    assert Ranks.objects.get(board=board).stamp == cache_stamp()

    Ranks.objects.update(by_configuration={"a": 7, "b": 7}, stamp="another release")
    assert ranks() == {"a": 1, "b": 1}


@pytest.mark.sqlite_only
def test_a_write_between_two_queries_does_not_show_in_a_consistent_read(make_site):
    real = make_site()
    script = """
from threading import Thread
from leaderboard.models import Board
from leaderboard.models.consistent_reads import consistent_read

name = Board.objects.filter(pk="official").values_list("name", flat=True)
with consistent_read():
    before = name.get()
    (writer := Thread(target=Board.objects.update, kwargs={"name": "Renamed"})).start()
    writer.join()
    print(name.get() == before)
print(name.get())
"""
    assert real.run("shell", "--no-imports", "-c", script).stdout.split() == ["True", "Renamed"]


def test_a_holder_whose_lock_expired_leaves_the_next_holders_lock():
    with ExitStack() as next_holder, patch.object(cache, "delete", wraps=cache.delete) as delete:
        with one_at_a_time("work"):
            # The lock is gone, as if it had expired.
            cache.clear()
            next_holder.enter_context(one_at_a_time("work"))
        assert delete.call_count == 0
        next_holder.close()
        assert delete.call_count == 1
