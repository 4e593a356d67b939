"""Driving the site inside the test's own process."""

import io
import re
import zipfile
from html import unescape

from django.core.cache import caches
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from leaderboard.actions.boards import create_board
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import uploads
from leaderboard.importing.local_files import import_results
from leaderboard.jobs import job_queue
from leaderboard.models import Board, Job, Result, Run, Upload
from leaderboard.queries.standings import standings
from leaderboard.web import answers
from tests.support.real import GRON


def clear_caches():
    answers.kept.clear()
    for cache in caches.all():
        cache.clear()


def command(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return output.getvalue()


def imported(path, **options):
    [report] = import_results(path, ImportOptions.of(options))
    return report


def work():
    """Does what a worker would."""
    while job := Job.objects.waiting().last():
        job_queue.run(job.pk)


def uploaded(path, **options):
    upload = uploads.receive(
        SimpleUploadedFile(path.name, path.read_bytes()), None, ImportOptions.of(options)
    )
    work()
    return Upload.objects.get(pk=upload.pk)


def board(slug, tasks, **more):
    return create_board(Board(slug=slug, name=slug, **more), tasks)


def table(slug="official"):
    return standings(Board.objects.get(pk=slug))


def row(run_id, slug="official"):
    return next((row for row in table(slug).rows if run_id in row.runs), None)


def result(run_id="run", task=GRON):
    return Result.objects.get(revision=Run.objects.get(pk=run_id).revision, task=task)


def flags(run_id="run"):
    return dict(Run.objects.get(pk=run_id).revision.flags.values_list("code", "message"))


def text_of(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def content_of(response):
    if response["Content-Type"] != "application/zip":
        return response.text
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())
