"""Sets up each kind of site once in a test run, so that a test pays only for a copy."""

import shutil
from uuid import uuid4

from filelock import FileLock

from tests.support.processes import PASSWORD, Site


class PreparedSites:
    """The sites that tests copy. All of pytest's workers share their folder."""

    def __init__(self, folder):
        self.folder = folder

    def copy_plain_site(self, home, **environment):
        """Returns a Site as it is after `setup --no-sample`. Its admin has PASSWORD and a token."""
        token_file = self.folder / "plain.token"

        def set_up(site):
            site.run("setup", "--no-sample")
            token_file.write_text(site.admin_token)

        site = copy_site(self.build_once("plain", set_up), home, **environment)
        site.admin_token = token_file.read_text()
        return site

    def build_once(self, name, fill, start_from=None):
        """Returns the home of the named site, which no test may change.

        The first caller makes it, by calling `fill` on a new site or on a copy of the home `start_from`.
        """
        home = self.folder / name
        with FileLock(self.folder / f"{name}.lock"):
            if not home.exists():
                # The home gets its name last, so that no test copies one whose set-up failed.
                unfinished_home = self.folder / f"{name}-{uuid4().hex}"
                if start_from:
                    shutil.copytree(start_from, unfinished_home)
                fill(Site(unfinished_home, LEADERBOARD_ADMIN_PASSWORD=PASSWORD))
                unfinished_home.rename(home)
        return home


def copy_site(prepared_home, home, **environment):
    """Returns a Site that has the data of the prepared one, and a secret key and an identity of its own."""
    shutil.copytree(prepared_home, home, ignore=shutil.ignore_patterns("secret-key"))
    site = Site(home, **environment)
    # Sites that shared an identity would sweep away each other's containers.
    site.query("UPDATE leaderboard_sitestate SET identity = ?", uuid4().hex)
    return site
