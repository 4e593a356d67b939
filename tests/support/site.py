"""Drives the site inside the test's own process."""

import gzip
import io
import re
import zipfile
from html import unescape

from django.conf import settings
from django.core.cache import caches
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from leaderboard.actions.boards import create_board
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import uploads
from leaderboard.importing.local_files import import_results
from leaderboard.jobs import runner
from leaderboard.models import Board, Job, Result, Run, Upload
from leaderboard.queries.standings import standings
from leaderboard.web import response_cache
from tests.support.real import GRON


def clear_caches():
    response_cache.entries.clear()
    for cache in caches.all():
        cache.clear()
    for download in (settings.LEADERBOARD_HOME / "tmp").glob("download-*"):
        download.unlink()


def command(*arguments):
    """Runs a management command, and returns what it printed."""
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return output.getvalue()


def imported(path, **options):
    """Imports and publishes the one run at the path, and returns the plan that was carried out."""
    [imported_run] = import_results(path, ImportOptions.from_values(options))
    return imported_run.plan


def import_warnings(path, **options):
    """Imports the one run at the path, and returns its warnings as a command words them."""
    return [str(warning) for warning in imported(path, **options).warnings]


def work():
    """Runs jobs as a worker would, until none is waiting."""
    while job := Job.objects.waiting().last():
        runner.run(job.pk)


def uploaded(path, **options):
    """Uploads a file, lets its check run, and returns the Upload."""
    file = SimpleUploadedFile(path.name, path.read_bytes())
    upload = uploads.receive(file, None, ImportOptions.from_values(options))
    work()
    return Upload.objects.get(pk=upload.pk)


def board(slug, tasks, **fields):
    """Creates a board of the given tasks."""
    return create_board(Board(slug=slug, name=slug, **fields), tasks)


def table(slug="official"):
    """Returns the board's standings."""
    return standings(Board.objects.get(pk=slug))


def row(run_id, slug="official"):
    """Returns the row of the board's standings that holds the run, or None."""
    for standings_row in table(slug).rows:
        if run_id in standings_row.run_ids:
            return standings_row
    return None


def result(run_id="run", task=GRON):
    """Returns the run's published Result on one task."""
    return Result.objects.get(revision=Run.objects.get(pk=run_id).revision, task=task)


def flags(run_id="run"):
    """Returns the messages of the run's flags, by their codes."""
    return dict(Run.objects.get(pk=run_id).revision.flags.values_list("code", "message"))


def text_of(html):
    """Returns the words of a page, without its tags and with one space between them."""
    without_tags = re.sub(r"<[^>]*>", " ", re.sub(r"<wbr/?>", "", html))
    return " ".join(unescape(without_tags).split())


def content_of(response):
    """Returns the text of a response, or of all the files in it if it is compressed."""
    if response["Content-Type"] == "application/gzip":
        return gzip.decompress(response.getvalue()).decode()
    if response["Content-Type"] != "application/zip":
        return response.getvalue().decode()
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())
