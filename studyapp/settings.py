"""Django's settings, all derived from the study folder and the environment."""

import os
import re
import secrets
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from studyapp.errors import StudyError
from studyapp.folder.study import StudyFile, load_study

PACKAGE = Path(__file__).parent
STUDY_FOLDER = Path(os.environ.get("SECONDGUESS_STUDY", ".")).resolve()

try:
    STUDY_FILE = load_study(STUDY_FOLDER).file
except (ValueError, OSError):
    # Some commands need no study, and the others report what is wrong with it.
    STUDY_FILE = StudyFile()
PUBLIC_URL = STUDY_FILE.recruit.url
BEHIND_TLS = PUBLIC_URL.startswith("https://")
#: Such as "/lab/study", or empty. A proxy passes it on, so every route begins with it.
URL_PATH = urlsplit(PUBLIC_URL).path
#: On a host, the folder and home of the laptop that a command is run for.
LAPTOP_PATHS: list[str] = []

DEBUG = False
# `open_database` replaces this with the study's own, so that other commands write no file.
SECRET_KEY = secrets.token_urlsafe(50)
ALLOWED_HOSTS = [urlsplit(PUBLIC_URL).hostname, "127.0.0.1", "localhost", "[::1]"]

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "axes",
    "studyapp",
]
MIDDLEWARE = [
    "studyapp.serving.middleware.private_and_strict",
    "studyapp.serving.middleware.database_in_place",
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "studyapp.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [PACKAGE / "templates"],
        "OPTIONS": {"environment": "studyapp.serving.templating.environment"},
    }
]
USE_I18N = False
TIME_ZONE = "UTC"


def sqlite(path: Path | str) -> dict[str, Any]:
    return {
        "ENGINE": "studyapp.storage.sqlite",
        "NAME": str(path),
        "OPTIONS": {
            # FULL, since an answer must survive a power cut once the next page is sent.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
            "PRAGMA secure_delete=ON",
            # A deferred transaction that later writes fails at once instead of waiting its turn.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
        },
    }


def postgresql(url: str) -> dict[str, Any]:
    if not url.startswith(("postgres://", "postgresql://")):
        raise StudyError("DATABASE_URL must start with postgresql://. Unset it to use SQLite.")
    if not find_spec("psycopg"):
        raise StudyError("DATABASE_URL needs a driver: pip install gunicorn 'psycopg[binary]'")
    # The message leaves out the cause, which can quote part of the password.
    with suppress(ValueError):
        if (options := environ.Env.db_url_config(url)).get("NAME"):
            return {**options, "CONN_HEALTH_CHECKS": True}
    raise StudyError(
        "DATABASE_URL must have the form postgresql://USER:PASSWORD@HOST:PORT/NAME, with any "
        "signs in the password percent-encoded."
    )


DATABASE_URL = os.environ.get("DATABASE_URL")
DATABASES = {
    "default": {
        **(postgresql(DATABASE_URL) if DATABASE_URL else sqlite(STUDY_FOLDER / "study.sqlite3")),
        "CONN_MAX_AGE": None,
    },
    # `backup` and `restore` point this at the SQLite file inside a backup.
    "archive": sqlite(":memory:"),
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 1024
# A `words` question sends a field for each word that is marked.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 1100
DATA_UPLOAD_MAX_NUMBER_FILES = 0

SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if BEHIND_TLS else None
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = BEHIND_TLS
SECURE_REDIRECT_EXEMPT = [f"^{re.escape(URL_PATH[1:])}/?health/$"]
# A day only: a study borrows its host name for weeks, and must not bind it for a year.
# Under a path the name is someone else's, such as a university's, and is not ours to bind at all.
SECURE_HSTS_SECONDS = 86_400 if BEHIND_TLS and not URL_PATH else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = bool(SECURE_HSTS_SECONDS)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL.removesuffix(URL_PATH)]
CSRF_FAILURE_VIEW = "studyapp.dashboard.login.stale_form"
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = f"{URL_PATH}/dashboard/"
if URL_PATH:
    # Another Django site at the top of the same name would send its own cookies here too.
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "secondguess-session", "secondguess-csrf"
SESSION_COOKIE_AGE = 12 * 3600

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "dashboard"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_CALLABLE = "studyapp.dashboard.login.locked_out"
AXES_CLIENT_IP_CALLABLE = "studyapp.dashboard.login.no_address"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"nameless": {"()": "studyapp.serving.logs.NamelessFormatter"}},
    "handlers": {
        "errors": {"class": "logging.StreamHandler", "level": "ERROR", "formatter": "nameless"}
    },
    "loggers": {
        name: {"handlers": ["errors"], "level": "ERROR", "propagate": False}
        for name in ("axes", "django", "studyapp", "waitress")
    },
}
