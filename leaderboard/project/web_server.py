"""Serves the site with the granian web server. The `serve` command runs this module as a child process.

granian's own command is not used, because it puts the current folder first on the import path. A Python file
in that folder could then be imported in place of one of the site's modules.
"""

import os
import sys
from typing import Any

from django.utils.module_loading import import_string
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from leaderboard.project.gateway.application import Gateway
from leaderboard.project.parent import PARENT_VARIABLE, end_with_parent

# Python lets a thread compute for this long before it switches to another. While one thread makes a costly
# page, a request for a cached answer waits for about a dozen such switches. With Python's default of 5 ms,
# that request would be thirty times as slow.
_THREAD_SWITCH_SECONDS = 0.0002

_LOGGING = {
    "formatters": {"leaderboard": {"()": "leaderboard.project.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "leaderboard"}},
    "loggers": {"_granian": {"handlers": ["stderr"], "propagate": False}},
}


def serve(wsgi_application: str, host: str, port: int, processes: int) -> None:
    """Serves the WSGI application that has this dotted path, until a signal stops it."""
    end_with_parent()
    # The web processes that granian starts inherit this variable, and so end when this process does.
    os.environ[PARENT_VARIABLE] = str(os.getpid())
    server: Any = Granian(
        wsgi_application,
        address=host,
        port=port,
        interface=Interfaces.ASGINL,
        websockets=False,
        workers=processes,
        respawn_failed_workers=True,
        # Without a kill timeout, a browser's idle connection would hold up the exit.
        workers_kill_timeout=2,
        log_level=LogLevels.error,
        log_dictconfig=_LOGGING,
    )
    server.serve(target_loader=_start_web_process)


def _start_web_process(wsgi_application: str) -> Gateway:
    end_with_parent()
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    return Gateway(import_string(wsgi_application))


if __name__ == "__main__":
    serve(wsgi_application=sys.argv[1], host=sys.argv[2], port=int(sys.argv[3]), processes=int(sys.argv[4]))
