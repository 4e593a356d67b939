"""Makes drafts for tests, and the six kinds of viewer who may try to see one."""

from django.contrib.auth.models import User
from django.test import Client

from leaderboard.importing.uploads import publish_parts
from leaderboard.models import PublicationRequest, ShareLink, Team, Upload
from tests.support import files, site
from tests.support.real import GRON
from tests.support.solution_archives import packed_solution
from tests.support.teams import browser_of, submitter


def draft_of(owner, folder, **options):
    """Uploads a run folder as the owner's, and returns its part. Without an owner it is an admin's."""
    upload = site.uploaded(files.packed(folder), **options)
    if owner:
        Upload.objects.filter(pk=upload.pk).update(user=owner, team=Team.objects.of(owner))
    return upload.parts.get()


def publish(part):
    """Publishes a draft as it is. A team's gets the request that it needs, without any checklist."""
    PublicationRequest.objects.create(part=part, options=part.options)
    publish_parts(part.upload)


def full_run_folder(path, model="Model", failing=1):
    """Writes a run of one task that has something for every drill-down."""
    folder = files.run_folder(
        path, {GRON: files.records(failing)}, files.manifest(path.name, model), cost={GRON: 1}
    )
    files.write(folder / GRON / "submission.tar.gz", packed_solution({"main.py": "print(1)\n"}))
    return files.add_trajectory(folder)


def link_id_of(part):
    """Shares the part's draft, and returns the id by which the link's holder names it."""
    return ShareLink.objects.create(part=part).run_id


def browsers_around(owner):
    """Returns a browser for each kind of viewer. A link's holder has no account, just as the public."""
    return {
        "owner": browser_of(owner),
        "teammate": browser_of(submitter("teammate", Team.objects.of(owner).name)),
        "another team": browser_of(submitter("rival", "Rival Lab")),
        "link's holder": Client(),
        "staff": browser_of(User.objects.create(username="staff", is_staff=True)),
        "public": Client(),
    }
