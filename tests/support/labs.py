"""Acts as a member of a team, who uploads runs and asks for their publication."""

from django.core.files.uploadedfile import SimpleUploadedFile

from leaderboard.models import (
    UploadPart,
)
from tests.support import files, site
from tests.support.forms import Tab
from tests.support.real import GRON
from tests.support.teams import browser_of, script_of, submitter

SET_UP = {
    "time_limit_hours": 6,
    "attempts": 1,
    "custom_prompt": False,
    "internet": False,
    "test_feedback": False,
}
ATTESTED = dict.fromkeys(("behaviour_only", "no_internet", "no_tests", "consent"), True)


class Lab:
    """A team's member, who works through the API."""

    def __init__(self, folder, username="member", team="Example Lab"):
        self.folder = folder / username
        self.user = submitter(username, team)
        self.script = script_of(self.user)

    def send(self, path, **options):
        file = SimpleUploadedFile(path.name, path.read_bytes())
        response = self.script.post("/api/v1/uploads/", {"file": file, **options})
        site.work()
        return response

    def upload(self, name="ours", score=0.5, **options):
        folder = files.run_folder(self.folder / name, score={GRON: score})
        return self.upload_folder(folder, **options)

    def upload_folder(self, folder, **options):
        return UploadPart.objects.get(upload=self.send(files.packed(folder), **options).json()["id"])

    def checklist(self, part):
        return self.script.get(f"/api/v1/drafts/{part.pk}/").json()

    def describe(self, part, **values):
        return self.script.patch(f"/api/v1/drafts/{part.pk}/", values, "application/json")

    def ask(self, part, **values):
        body = SET_UP | ATTESTED | values
        return self.script.post(f"/api/v1/drafts/{part.pk}/request/", body, "application/json")

    def tab(self, part):
        return Tab.open(browser_of(self.user), part.upload.get_absolute_url())
