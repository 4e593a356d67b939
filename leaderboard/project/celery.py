"""Configures the Celery app, which carries nothing but the ids of jobs from the site to its workers."""

import ssl

from celery import Celery
from django.conf import settings

# Celery's Django fix-up and its `include` option are not used, because both put the current folder first on
# the import path. Instead, the `worker` command itself imports jobs/worker.py, which has the Celery task.
app = Celery("leaderboard", fixups=[])
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={
        # A process that cannot send a message gives up at once, because the workers' periodic sweep of the
        # jobs sends the message again. This does not affect a worker's own connection, which keeps retrying.
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        # Redis has no acknowledgements of messages, so Celery emulates them by default. If Redis were down
        # when a worker acknowledged a message, the error would stop the worker for good. The emulation is
        # not needed, because a sweep finds unfinished jobs in the database.
        "ack_emulation": False,
    },
    # A job's state is in the database, so Celery has no results to keep and nothing to broadcast.
    task_ignore_result=True,
    worker_enable_remote_control=False,
    # The worker logs as the setting LOGGING says, like every other process.
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
# Redis's TLS certificate is checked, because kombu (Celery's messaging library) would accept any by default.
# If CELERY_BROKER_URL has `ssl_` options of its own, they replace this setting.
if settings.CELERY_BROKER_URL.startswith("rediss:"):
    app.conf.update(broker_use_ssl={"ssl_cert_reqs": ssl.CERT_REQUIRED})
if settings.CELERY_BROKER_URL.startswith("filesystem:"):
    spool_folder = settings.LEADERBOARD_HOME / "spool"
    spool_folder.mkdir(exist_ok=True)
    app.conf.update(
        # kombu warns about a broker URL without a host.
        broker_url="filesystem://localhost",
        broker_transport="leaderboard.project.spool:Transport",
        broker_transport_options={
            "data_folder_in": spool_folder,
            "data_folder_out": spool_folder,
            "polling_interval": 0.2,
        },
    )
