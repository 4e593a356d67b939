"""Who may do what."""

import re
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import NoReverseMatch, reverse
from knox.models import AuthToken

from leaderboard.actions.strikes import strike
from leaderboard.actions.tokens import create_token
from leaderboard.formats.bundle import no_progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.models import Lens, Run, SiteState, Strike, Team
from scoring.actions.starting import evaluate_path
from tests.support import challenges, files, site
from tests.support.forms import Tab
from tests.support.processes import Site
from tests.support.real import GRON
from tests.support.routes import GENERAL, READS, SOLUTIONS, address, route_names

pytestmark = pytest.mark.django_db


@pytest.fixture
def for_staff(tmp_path, admin_user):
    """Each staff route's address, and the status that an admin's GET has there."""
    site.imported(files.add_trajectory(files.run_folder(tmp_path / "run", {GRON: files.records(failing=1)})))
    Lens.objects.create(slug="lens", name="Lens")
    upload = site.uploaded(files.packed(files.run_folder(tmp_path / "draft", score={GRON: 0.5})))
    strike({GRON: files.counted()[-1:]}, "Unfair.")
    create_token("admin")
    files.write(tmp_path / f"solutions/{GRON}/submission.tar.gz", "")
    key = evaluate_path(tmp_path / "solutions", ImportOptions(), False, no_progress).pk
    challenge = challenges.judged(Run.objects.get(pk="run"), GRON)
    routes = {
        "staff:uploads": ([], 200),
        "staff:headline": ([], 200),
        "staff:upload": ([upload.pk], 200),
        "staff:sync": ([], 200),
        "staff:progress": ([upload.job_id], 200),
        "staff:status": ([], 200),
        "staff:review": ([], 200),
        "staff:findings": ([Run.objects.get(pk="run").revision_id], 200),
        "api:findings": (["run"], 200),
        "staff:strikes": ([], 200),
        "staff:snapshots": ([], 200),
        "staff:teams": ([], 200),
        "staff:run": (["run"], 200),
        "staff:files": ([Run.objects.get(pk="run").revision_id], 200),
        "api:uploads": ([], 200),
        "api:upload": ([upload.pk], 200),
        "api:requests": ([], 200),
        "api:draft": ([upload.parts.get().pk], 400),
        **{f"api:{name}": ([upload.parts.get().pk], 405) for name in ("request", "return")},
        "api:publish": ([upload.pk], 405),
        "api:retry": ([upload.pk], 405),
        "admin:index": ([], 200),
        "admin:leaderboard_sitequotas_changelist": ([], 302),
        "admin:leaderboard_sitequotas_add": ([], 403),
        "admin:leaderboard_sitequotas_delete": ([1], 403),
        **{f"admin:leaderboard_sitequotas_{view}": ([1], 200) for view in ("change", "history")},
        "scoring:evaluations": ([], 200),
        "scoring:api-evaluations": ([], 200),
        "scoring:api-ask-feedback": ([], 405),
        "scoring:api-feedback": ([uuid4()], 404),
        "scoring:verify": (["run"], 200),
        "scoring:api-fetch": (["run"], 404),
        "scoring:challenges": (["run", GRON], 200),
        "scoring:challenge": ([challenge.pk], 200),
        **{f"scoring:api-{name}": ([challenge.pk], 405) for name in ("accept", "retract")},
        "scoring:api-task": ([key, GRON], 200),
        **{f"scoring:{name}": ([key, GRON], 404) for name in ("eval-file", "api-eval-file")},
        **{f"scoring:{name}": ([key], 200) for name in ("evaluation", "live", "results", "api-evaluation")},
        **{f"scoring:api-{name}": ([key], 405) for name in ("cancel", "retry", "review", "override")},
    }
    models = {
        "leaderboard_board": ("official", 200),
        "leaderboard_configuration": ("run", 200),
        "leaderboard_lens": ("lens", 200),
        "leaderboard_run": ("run", 403),
        "leaderboard_strike": (Strike.objects.get().pk, 302),
        "leaderboard_team": (Team.objects.create(slug="lab", name="Lab").pk, 403),
        "leaderboard_upload": (upload.pk, 302),
        "knox_authtoken": (AuthToken.objects.get().pk, 200),
    }
    for model, (pk, adding) in models.items():
        routes |= {f"admin:{model}_changelist": ([], 200), f"admin:{model}_add": ([], adding)}
        routes |= {f"admin:{model}_{view}": ([pk], 200) for view in ("change", "delete", "history")}
    return {name: (reverse(name, args=arguments), code) for name, (arguments, code) in routes.items()}


def test_every_staff_route_answers_options(for_staff, script):
    routes = [path for path, _ in for_staff.values() if path.startswith("/api/")]
    assert {script.options(path).status_code for path in routes} == {200}


def visitor(kind):
    client = Client()
    if kind != "anonymous":
        client.force_login(
            User.objects.get(username="admin") if kind == "admin" else User.objects.create(username=kind)
        )
    return client


def libraries_own(name):
    """The admin's own pages, and those of Django's users and of axes."""
    return re.fullmatch(
        r"admin:((auth|axes)_\w+|None|app_list|autocomplete|jsi18n|view_on_site|logout|password_\w+)", name
    )


@pytest.mark.parametrize("kind", ["anonymous", "not-staff", "admin"])
def test_every_route_for_every_visitor(for_staff, kind):
    names = set(route_names())
    assert {name for name in names if not libraries_own(name)} == {
        *READS,
        *GENERAL,
        *SOLUTIONS,
        *for_staff,
        "history-tests",
        "api:history-tests",
        "snapshot",
        "snapshot-file",
        "api:snapshot",
        "scoring:api-challenge",
        "share-link",
        "api:share-link",
        "favicon",
        "admin:login",
        *(f"accounts:{name}" for name in ("login", "logout", "account", "password", "invitation")),
    }
    client, version = visitor(kind), SiteState.current_data_version()
    for name in (*READS, *GENERAL):
        assert client.get(address(name)).status_code == 200, name
        # Staff may post to the list of challenges, and tests/scoring/test_challenges.py covers who may.
        if name != "scoring:api-challenges":
            assert client.post(address(name)).status_code == 405, name
    if kind == "admin":
        assert {name: client.get(path).status_code for name, (path, _) in for_staff.items()} == {
            name: code for name, (_, code) in for_staff.items()
        }
    else:
        paths = [path for path, _ in for_staff.values()] + [
            any_path(name) for name in names if libraries_own(name)
        ]
        for path in filter(None, paths):
            for response in (client.get(path), client.post(path, {"action": "discard"}), client.delete(path)):
                if path.startswith("/api/"):
                    assert response.status_code == (401 if kind == "anonymous" else 403), path
                else:
                    assert re.match(r"/admin/(login/|$)|/login/|/account/$", response["Location"]), path
    assert SiteState.current_data_version() == version


def any_path(name):
    for arguments in ([], [1], ["auth"], [1, 1]):
        try:
            return reverse(name, args=arguments)
        except NoReverseMatch:
            continue
    return None


def test_a_login_alone_cannot_write_without_the_csrf_token(for_staff, admin_user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin_user)
    assert {client.post(path).status_code for path, _ in for_staff.values()} == {403}


def test_a_token_is_stored_hashed_and_can_be_revoked(admin_client, client):
    token = site.command("create_token", "admin").strip()
    shown = re.search(
        r'id="token">(\w+)',
        admin_client.post("/admin/knox/authtoken/add/", {"user": User.objects.get().pk}).text,
    )[1]
    for secret in (token, shown):
        assert (
            secret
            not in str(list(AuthToken.objects.values())) + admin_client.get("/admin/knox/authtoken/").text
        )
        assert client.get("/api/v1/uploads/", headers={"Authorization": f"Token {secret}"}).status_code == 200
    stored = AuthToken.objects.get(token_key=token[:15])
    assert stored.expiry is None
    admin_client.post(f"/admin/knox/authtoken/{stored.pk}/delete/", {"post": "yes"})
    for wrong in (token, "\xff\xfe", "", "a b"):
        assert client.get("/api/v1/uploads/", headers={"Authorization": f"Token {wrong}"}).status_code == 401


def test_staff_cannot_make_or_see_anothers_token(admin_user, client):
    create_token("admin")
    client.force_login(User.objects.create(username="helper", is_staff=True))
    assert "Select a valid choice" in client.post("/admin/knox/authtoken/add/", {"user": admin_user.pk}).text
    assert client.get("/admin/knox/authtoken/").context["cl"].result_count == 0


def test_repeated_failed_logins_lock_out_that_address(admin_user, client):
    def log_in(password, **headers):
        return client.post(
            "/admin/login/", {"username": "admin", "password": password}, **headers
        ).status_code

    assert [log_in("wrong") for _ in range(5)] == [200] * 4 + [429]
    assert log_in("password", HTTP_X_FORWARDED_FOR="192.0.2.9") == 429
    assert log_in("password", REMOTE_ADDR="192.0.2.1") == 302


def test_the_api_is_throttled_for_each_client_behind_a_proxy(client, settings, monkeypatch):
    # Or else a new minute could begin between the requests.
    monkeypatch.setattr("time.time", lambda: 1_800_000_030)
    settings.LEADERBOARD_API_RATE, settings.LEADERBOARD_PROXIES = 2, 1
    claims = ["192.0.2.1", "192.0.2.1", "192.0.2.77, 192.0.2.1", "192.0.2.2"]
    responses = [client.get("/api/v1/boards/", headers={"X-Forwarded-For": claim}) for claim in claims]
    assert [response.status_code for response in responses] == [200, 200, 429, 200]
    assert responses[2]["Retry-After"] == "30"


def test_pages_allow_only_our_own_scripts(client):
    policy = client.get("/")["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "script-src" not in policy


def test_djangos_deployment_check_is_clean_under_https(tmp_path):
    done = Site(tmp_path / "home", LEADERBOARD_URL="https://example.org").run(
        "check", "--deploy", "--fail-level=WARNING"
    )
    assert "no issues" in done.stdout


def test_every_form_of_every_staff_page_has_a_one_time_token(for_staff, admin_client):
    addresses = [path for path, status in for_staff.values() if status == 200 and "/api/" not in path]
    addresses += [any_path(name) for name in route_names() if name.startswith("admin:auth_")]
    addresses += [
        reverse("admin:password_change"),
        for_staff["staff:upload"][0] + "?confirm=discard",
        for_staff["scoring:evaluation"][0] + "?confirm=delete",
    ]
    tokens = []
    for page_address in filter(None, addresses):
        response = admin_client.get(page_address, follow=True)
        if response.status_code == 200 and response["Content-Type"].startswith("text/html"):
            for form in Tab.showing(admin_client, response).post_forms():
                token_field = form.select_one("[name=form_token]")
                assert token_field, page_address
                tokens.append(token_field["value"])
    assert len(set(tokens)) == len(tokens) > len(for_staff)


def test_a_staff_page_says_who_is_logged_in_and_logs_out(admin_client):
    tab = Tab.open(admin_client, "/manage/sync/")
    assert "Logged in as admin" in tab.text
    assert tab.click("Log out").address == "/"
    assert tab.click("Sync now").address.startswith("/admin/login/")
