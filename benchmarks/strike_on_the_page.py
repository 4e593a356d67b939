"""Previews and makes a strike on the staff page, and prints the CPU seconds of each step as JSON.

`large_strike` runs this with an earlier commit's code too, so it uses nothing but Django and the page.
"""

import json
import re
import sys
import time

from django.contrib.auth import get_user_model
from django.test import Client

# This starts Django as the web server does.
import leaderboard.project.wsgi  # noqa: F401

PAGE = "/manage/strikes/"


def main(pattern):
    client = Client(headers={"Host": "localhost"})
    client.force_login(get_user_model().objects.get(is_superuser=True))
    # This request loads the middleware and the templates, which should not be timed.
    client.get(PAGE)
    form = {"pattern": pattern, "reason": "Measured."}

    start = time.process_time()
    preview = client.post(PAGE, form)
    preview_seconds = time.process_time() - start
    fingerprint = re.search(r'name="confirm" value="(\w+)"', preview.text)[1]

    start = time.process_time()
    answer = client.post(PAGE, form | {"confirm": fingerprint})
    strike_seconds = time.process_time() - start
    assert answer.status_code == 302, answer.status_code
    print(json.dumps({"preview": preview_seconds, "strike": strike_seconds}))


if __name__ == "__main__":
    main(sys.argv[1])
