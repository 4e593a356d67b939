"""A browser, and two sites for it to read: one with invented data only, and one with the real results."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.invented import CREATE_SMALL_BOARD, write_run_with_trajectory
from tests.support import services
from tests.support.prepared import copy_site

# With these flags, Chromium reaches nothing but the site under test.
OFFLINE = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
DISABLED_FEATURES = [
    # Chromium spends a second on these parts of its own window for every tab, even when it is headless.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "SpareRendererForSitePerProcess",
    # This list replaces Playwright's, so it repeats those of its entries that bear on loading a page.
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsUpgrades",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
]

# Playwright's five seconds are too few while other tests keep every core busy.
expect.set_options(timeout=30_000)


@contextmanager
def running_browser():
    chromium = services.chromium()
    flags = [*OFFLINE, f"--disable-features={','.join(DISABLED_FEATURES)}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


# The browser cannot last the whole session, because Django refuses queries while Playwright's loop runs.
@pytest.fixture(scope="module")
def browser():
    with running_browser() as chromium:
        yield chromium


@pytest.fixture(scope="session")
def sample_home(prepared_sites):
    services.chromium()
    return prepared_sites.build_once("sample", lambda site: site.run("setup"))


@pytest.fixture(scope="session")
def sample_server(prepared_sites, sample_home, tmp_path_factory):
    """Yields the server of a site with the sample, a small simulated board and a run with a trajectory."""
    folder = tmp_path_factory.mktemp("sample")

    def add_invented_results(site):
        site.run("shell", "--no-imports", "--command", CREATE_SMALL_BOARD)
        site.run("import_results", write_run_with_trajectory(folder))

    invented_home = prepared_sites.build_once("invented", add_invented_results, start_from=sample_home)
    site = copy_site(invented_home, folder / "home")
    with site.serving("--no-worker") as server:
        yield server


@pytest.fixture(scope="session")
def real_server(data, archive, prepared_sites, sample_home, tmp_path_factory):
    """Yields the server of a site with the sample, the registry, the official run and a partial run."""

    def add_real_results(site):
        site.run("sync_registry", data / "registry")
        site.run("import_results", archive)
        site.run("import_results", data / "partial/partial-four-tasks")

    real_home = prepared_sites.build_once("real", add_real_results, start_from=sample_home)
    site = copy_site(real_home, tmp_path_factory.mktemp("real") / "home")
    with site.serving("--no-worker") as server:
        yield server


@pytest.fixture
def server(request):
    """Returns the server that the test's parameter names, "sample" or "real". The default is the sample."""
    name = getattr(request, "param", "sample")
    return request.getfixturevalue(f"{name}_server")


@pytest.fixture
def open_tab(browser):
    """Yields a function that opens a tab on a server. An error in a tab's console fails the test."""
    contexts = []
    errors = []

    def record_if_error(message):
        if message.type == "error":
            errors.append(message.text)

    def open_on(server, **context_options):
        context = browser.new_context(base_url=server.url, **context_options)
        contexts.append(context)
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(str(error)))
        tab.on("console", record_if_error)
        return tab

    yield open_on
    for context in contexts:
        context.close()
    assert errors == []
