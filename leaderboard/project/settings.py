"""Django's settings for the site. docs/settings.md describes every environment variable that they read."""

import os
from datetime import timedelta
from pathlib import Path

from csp.constants import NONE, SELF, UNSAFE_INLINE

from leaderboard.formats.limits import Limits
from leaderboard.project import environment, services

# NumPy would start a thread for each core in every process, and the site's matrices are too small to gain.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

LEADERBOARD_HOME = environment.home()
LEADERBOARD_URL = environment.public_url()
_uses_https = LEADERBOARD_URL.startswith("https:")
LEADERBOARD_CONTACT = environment.text("LEADERBOARD_CONTACT")
LEADERBOARD_ADMIN_PASSWORD = environment.text("LEADERBOARD_ADMIN_PASSWORD")
LEADERBOARD_REGISTRY = environment.text("LEADERBOARD_REGISTRY", "https://github.com/ProgramBench/submissions")
# The registry is synced this often. None means that a sync starts only when an admin asks.
LEADERBOARD_SYNC_HOURS = environment.hours("LEADERBOARD_SYNC_HOURS")
# This is the number of reverse proxies in front of the site. The site itself speaks only http, so an https
# address means that there is at least one.
LEADERBOARD_PROXIES = environment.whole_number("LEADERBOARD_PROXIES", 1 if _uses_https else 0, minimum=0)
# Each user or address may make this many API requests in a minute. 0 means no limit.
LEADERBOARD_API_RATE = environment.size("LEADERBOARD_API_RATE", 1200, minimum=0)
# If a worker gives no sign of life for this long, another worker takes over its job.
LEADERBOARD_LEASE_SECONDS = environment.whole_number("LEADERBOARD_LEASE_SECONDS", 30)
# Each web process caches finished responses in this much memory.
LEADERBOARD_CACHE_BYTES = environment.size("LEADERBOARD_CACHE_BYTES", 128 * 2**20)
CELERY_BROKER_URL = services.broker()
# These limit what one import may hold. Any of them may have a unit, even a count: "2K" means 2,048.
LEADERBOARD_LIMITS = Limits(
    upload_bytes=environment.size("LEADERBOARD_MAX_UPLOAD_BYTES", Limits.upload_bytes),
    unpacked_bytes=environment.size("LEADERBOARD_MAX_UNPACKED_BYTES", Limits.unpacked_bytes),
    members=environment.size("LEADERBOARD_MAX_MEMBERS", Limits.members),
    parsed_bytes=environment.size("LEADERBOARD_MAX_PARSED_BYTES", Limits.parsed_bytes),
    nesting=environment.size("LEADERBOARD_MAX_NESTING", Limits.nesting),
    unlisted_tests=environment.size("LEADERBOARD_MAX_UNLISTED_TESTS", Limits.unlisted_tests),
)

# These limits apply to each container in which a solution is built or tested.
LEADERBOARD_SANDBOX = {
    "memory_bytes": environment.size("LEADERBOARD_EVAL_MEMORY_BYTES", 16 * 2**30),
    "disk_bytes": environment.size("LEADERBOARD_EVAL_DISK_BYTES", 8 * 2**30),
    "cpus": environment.whole_number("LEADERBOARD_EVAL_CPUS", 10),
    "processes": environment.size("LEADERBOARD_EVAL_PROCESSES", 4096),
    "build_seconds": environment.whole_number("LEADERBOARD_EVAL_BUILD_SECONDS", 900),
    "branch_seconds": environment.whole_number("LEADERBOARD_EVAL_BRANCH_SECONDS", 3600),
    "output_bytes": environment.size("LEADERBOARD_EVAL_OUTPUT_BYTES", 64 * 2**20),
    "results_bytes": environment.size("LEADERBOARD_EVAL_RESULTS_BYTES", 64 * 2**20),
    # This names a container runtime, such as "runsc". If it is blank, Docker uses its default.
    "runtime": environment.text("LEADERBOARD_EVAL_RUNTIME"),
}
# The Docker engine's disk needs this much free space before a task is evaluated.
LEADERBOARD_EVAL_FREE_BYTES = environment.size("LEADERBOARD_EVAL_FREE_BYTES", 10 * 2**30)
# If this is set, the Dockerfiles of the site's own tasks get it as their build argument BASE_IMAGE.
LEADERBOARD_EVAL_BASE_IMAGE = environment.text("LEADERBOARD_EVAL_BASE_IMAGE")
# This names a folder with the wheels of the Python packages below, which go into each task's image.
LEADERBOARD_EVAL_WHEELS = environment.text("LEADERBOARD_EVAL_WHEELS")
LEADERBOARD_EVAL_PACKAGES = environment.text(
    "LEADERBOARD_EVAL_PACKAGES", "pytest pytest-xdist pytest-timeout beautifulsoup4 lxml psutil pyyaml toml"
).split()
# This names a folder with the .deb files of the Debian packages below.
LEADERBOARD_EVAL_DEBS = environment.text("LEADERBOARD_EVAL_DEBS")
# An entry `TASK:PACKAGE` installs the package for that task only. A bare name installs it for every task.
LEADERBOARD_EVAL_DEBIAN_PACKAGES = environment.text(
    "LEADERBOARD_EVAL_DEBIAN_PACKAGES", "eradman__entr.8e2e8b4:file nuta__nsh.bdd0702:bsdmainutils"
).split()
# When this site re-runs a published run to verify it, a task still counts as matching if up to this
# percentage of its counted tests have another outcome.
LEADERBOARD_VERIFY_PERCENT = environment.percent("LEADERBOARD_VERIFY_PERCENT", 1)
# A replay gives the same calls to a solution and to the original program. The solution is held for an admin's
# review if their answers match on under this percentage of the calls.
LEADERBOARD_REPLAY_PERCENT = environment.percent("LEADERBOARD_REPLAY_PERCENT", 25)
# In a challenge, each run of the original program may take this long.
LEADERBOARD_CHALLENGE_SECONDS = environment.whole_number("LEADERBOARD_CHALLENGE_SECONDS", 5)
# This limit applies to each user.
LEADERBOARD_CHALLENGES_PER_HOUR = environment.whole_number("LEADERBOARD_CHALLENGES_PER_HOUR", 300)
# A run's files may be downloaded only from these origins.
LEADERBOARD_FETCH_ORIGINS = (
    environment.text(
        "LEADERBOARD_FETCH_ORIGINS",
        "https://github.com https://codeload.github.com https://huggingface.co https://*.huggingface.co https://*.hf.co",
    )
    .replace(",", " ")
    .split()
)

PACKAGE_DIR = Path(__file__).resolve().parent.parent
# A wheel has the templates and static files inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

DEBUG = False
SECRET_KEY = environment.secret_key(LEADERBOARD_HOME)
DATABASES = {"default": services.database(LEADERBOARD_HOME)}
ROOT_URLCONF = "leaderboard.project.urls"
WSGI_APPLICATION = "leaderboard.project.wsgi.application"
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    # Both of the first two apps have a `load_tasks` command. Django uses the first app's, so scoring, whose
    # command extends the other, must come first.
    "scoring",
    "leaderboard",
    "leaderboard.project.admin_app.StaffAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "corsheaders",
    "csp",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]

MIDDLEWARE = [
    "leaderboard.web.access_log.log_requests",
    "django.middleware.security.SecurityMiddleware",
    "leaderboard.web.compression.CompressionMiddleware",
    "leaderboard.project.assets.StaticMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "csp.middleware.CSPMiddleware",
    "leaderboard.web.body_limits.limit_bodies",
    "django.middleware.http.ConditionalGetMiddleware",
    "leaderboard.web.draft_responses.keep_draft_responses_private",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "leaderboard.web.turns.NoTurnMiddleware",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "leaderboard.web.draft_tags",
                "leaderboard.web.filters",
                "leaderboard.web.navigation",
                "leaderboard.web.tags",
                "leaderboard.web.sharing_tags",
                "leaderboard.web.trajectory_tags",
                "leaderboard.web.staff.form_tokens",
                "leaderboard.web.staff.review_tags",
                "leaderboard.web.staff.sync_tags",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
# Static files are served from where they are installed, so nothing is collected before a start.
WHITENOISE_USE_FINDERS = True
STORAGES = {
    "default": services.storage(LEADERBOARD_HOME),
    "staticfiles": {"BACKEND": "leaderboard.project.assets.HashedStorage"},
}
# A lens's form has up to six fields for each rule. The limit is high, so that a form with too many rules gets
# the form's own error message, and not Django's bare 400.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 6000
FILE_UPLOAD_TEMP_DIR = LEADERBOARD_HOME / "tmp"
CACHES = services.caches()
CACHE_IS_SHARED = bool(environment.text("LEADERBOARD_CACHE_URL"))

# Each kind of job has a function that runs it. Job rows store these keys, so a key must never change.
JOB_HANDLERS = {
    "check_upload": "leaderboard.importing.uploads.check",
    "sync_registry": "leaderboard.importing.registry.sync_as_job",
    "analyse_revision": "leaderboard.analysing.job.analyse_revision",
    "plan_evaluation": "scoring.actions.planning.plan_evaluation",
    "evaluate_task": "scoring.actions.running.evaluate_task",
    "conclude_evaluation": "scoring.actions.concluding.conclude_evaluation",
    "fetch_details": "scoring.actions.fetching.fetch_details",
    "run_challenge": "scoring.actions.challenge_job.run_challenge",
    "give_feedback": "scoring.actions.feedback_job.give_feedback",
    # The command `load_tasks --calibrate` does this job itself. A worker gets the job only to remove what the
    # command left behind, as when it was killed.
    "calibrate_tasks": "scoring.actions.calibration_job.clean_up_after_command",
}
# A kind of job that is not named here goes to the queue "imports".
JOB_QUEUES = {
    "plan_evaluation": "evaluations",
    "evaluate_task": "evaluations",
    "fetch_details": "evaluations",
    "run_challenge": "evaluations",
    "give_feedback": "evaluations",
    "calibrate_tasks": "evaluations",
}
# Every worker calls these functions every few seconds, after its own sweep of the jobs.
JOB_SWEEPS = [
    "scoring.actions.feedback.drop_tested_solutions",
    "leaderboard.importing.sync_schedule.start_sync_if_due",
    "leaderboard.analysing.queueing.queue_next_analysis",
    "scoring.actions.cleanup.sweep",
    "leaderboard.maintenance.unused_files.collect_if_due",
]
# A worker that evaluates calls this function to describe its Docker engine for the status page.
ENGINE_REPORT = "scoring.actions.connection.describe_engine"
# Only these routes take a body as large as LEADERBOARD_MAX_UPLOAD_BYTES.
UPLOAD_ROUTES = [
    "staff:uploads",
    "api:uploads",
    "scoring:evaluations",
    "scoring:api-evaluations",
    "scoring:api-ask-feedback",
]

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if LEADERBOARD_URL:
    ALLOWED_HOSTS.append(environment.host_of(LEADERBOARD_URL))
    CSRF_TRUSTED_ORIGINS = [LEADERBOARD_URL]
if _uses_https:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = True
    CSRF_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT = True
    # Health checks come over plain http, without passing the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    SECURE_HSTS_PRELOAD = True

LOGIN_URL = "accounts:login"
LOGIN_REDIRECT_URL = "staff:uploads"
# An invitation is a link for resetting a password, and expires after this many seconds.
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
# A lockout applies to one user at one address, so that a stranger cannot lock an admin out from elsewhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "leaderboard.project.clients.client_address"
AXES_LOCKOUT_TEMPLATE = "locked_out.html"
AXES_RESET_ON_SUCCESS = True
# An API token lasts until it is revoked.
REST_KNOX = {"TOKEN_TTL": None}
KNOX_TOKEN_MODEL = "knox.AuthToken"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        # Plotly needs inline styles, and images from data: addresses.
        "style-src": [SELF, UNSAFE_INLINE],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

# A page on any other site may read the API, but not write to it.
CORS_ALLOW_ALL_ORIGINS = True
CORS_URLS_REGEX = r"^/api/"
CORS_ALLOW_METHODS = ["GET", "HEAD", "OPTIONS"]
CORS_ALLOW_HEADERS = ["accept", "authorization", "content-type", "if-none-match"]
CORS_EXPOSE_HEADERS = ["ETag"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "leaderboard.api.access.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_THROTTLE_CLASSES": ["leaderboard.api.access.Throttle"],
    "DEFAULT_METADATA_CLASS": "leaderboard.api.access.Metadata",
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "leaderboard.api.errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "ProgramBench leaderboard API",
    "DESCRIPTION": "Percentages are 0 to 100 and a task's score is 0 to 1, both unrounded. Unknown is null.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    # The default hook gives each enum a named type in the schema. It is left out because enums may gain
    # values, which a client that was generated with such a type could reject.
    "POSTPROCESSING_HOOKS": [],
}

_log_level = environment.choice("LEADERBOARD_LOG_LEVEL", "warning", choices=("warning", "info"))
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"leaderboard": {"()": "leaderboard.project.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "leaderboard"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "leaderboard": {"level": _log_level.upper()},
        "programbench": {"level": "ERROR"},
    },
}
