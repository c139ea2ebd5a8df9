"""Django's settings, from the environment. docs/settings.md lists the variables."""

import secrets
from pathlib import Path
from typing import Any

import dj_database_url
from filelock import FileLock

from topicsite import environment
from topicsite.errors import UserError

DATA_DIR = environment.data_dir()
PUBLIC = environment.flag("PUBLIC")
FETCH_ALLOW = environment.items("FETCH_ALLOW")
FETCH_UNTHROTTLED: list[str] = []
DISQUS_KEY = environment.text("DISQUS_KEY")
ENCODER = environment.text("ENCODER", "Xenova/all-MiniLM-L6-v2")
LINKER = environment.choice("LINKER", ["default", "sctm", "corrlda"], "default")


def _stored_secret() -> str:
    path = DATA_DIR / "secret-key"
    try:
        DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(DATA_DIR / "setup.lock"):
            if not path.exists() or not path.stat().st_size:
                path.touch(mode=0o600)
                path.write_text(secrets.token_urlsafe(50))
            return path.read_text()
    except OSError as error:
        raise UserError(f"The data folder {DATA_DIR} cannot be used: {error.strerror}.") from error


def _database() -> dict[str, Any]:
    if url := environment.text("DATABASE_URL"):
        return dict(dj_database_url.parse(url))
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "topicsite.sqlite3",
        "OPTIONS": {
            # A transaction that starts as a reader cannot wait for the write lock; this one can.
            "transaction_mode": "IMMEDIATE",
            "timeout": 120,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        },
    }


SECRET_KEY = _stored_secret()
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
DATABASES = {"default": _database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
ROOT_URLCONF = "topicsite.urls"
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "topicsite",
    "topicsite.access",
    "topicsite.corpus",
    "topicsite.analysis",
    "topicsite.jobs",
    "topicsite.maintenance",
    "topicsite.dashboard",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "ninja",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

# templates/ and static/ stand beside the package in a checkout, and inside it in the wheel.
_PACKAGE = Path(__file__).parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
