from celery import Celery
from django.conf import settings

app = Celery("leaderboard", include=["leaderboard.jobs.worker"])
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={
        # Sending gives up at once, since a sweep sends again. A worker keeps trying.
        "max_retries": 0,
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        # An acknowledgement that fails while Redis is away would cost the worker its slot for good.
        "ack_emulation": False,
    },
    # A job's state is in the database, so Celery needs to keep and to broadcast nothing.
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
if settings.CELERY_BROKER_URL.startswith("filesystem:"):
    spool = settings.LEADERBOARD_HOME / "spool"
    spool.mkdir(exist_ok=True)
    app.conf.update(
        # kombu warns about an address without a host.
        broker_url="filesystem://localhost",
        broker_transport="leaderboard.project.spool:Transport",
        broker_transport_options={"data_folder_in": spool, "data_folder_out": spool, "polling_interval": 0.2},
    )
