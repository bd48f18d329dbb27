"""Everything follows from a few environment variables; with none set, AXIT runs embedded."""

from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
import psutil
from csp.constants import NONE, SELF

from axit.secrets import lasting_secret

django_stubs_ext.monkeypatch()
env = environ.Env()

# A wheel carries templates, static files and translations inside the package.
_package = Path(__file__).resolve().parent
_installed = (_package / "templates").is_dir()
ASSETS_DIR = _package if _installed else _package.parent

_default_data = Path.home() / ".local/share/axit" if _installed else ASSETS_DIR / "data"
DATA_DIR = Path(env.str("AXIT_DATA_DIR", "") or _default_data).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

SECRET_KEY = lasting_secret(DATA_DIR / "secrets/django")
ENCRYPTION_KEY = lasting_secret(DATA_DIR / "secrets/encryption")

# Runs

LAUNCHER = env.str("AXIT_LAUNCHER", "") or "bubblewrap"
RUN_MEMORY_BYTES: int = env.int("AXIT_RUN_MEMORY_MB", 2048) * 2**20
MAX_RUNS: int = env.int("AXIT_MAX_RUNS", max(2, psutil.virtual_memory().total // RUN_MEMORY_BYTES))
LEASE_SECONDS: float = env.float("AXIT_LEASE_SECONDS", 60)
SILENCE_SECONDS: float = env.float("AXIT_SILENCE_SECONDS", 60)
MIN_FREE_DISK_BYTES: int = env.int("AXIT_MIN_FREE_DISK_MB", 500) * 2**20
MAX_UPLOAD_BYTES: int = env.int("AXIT_MAX_UPLOAD_MB", 100) * 2**20

# Address

PUBLIC_URL = env.str("AXIT_PUBLIC_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True

# Storage and messaging

REDIS_URL = env.str("REDIS_URL", "")
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db()}
else:
    DATABASES = {"default": {"ENGINE": "sqlite", "NAME": DATA_DIR / "axit.sqlite3"}}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["ENGINE"] = "axit.sqlite"
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {"min_size": 2, "max_size": 20}
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CELERY_BROKER_URL = REDIS_URL or "memory://"
CELERY_BROKER_TRANSPORT_OPTIONS = {} if REDIS_URL else {"polling_interval": 0.01}
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "tickets.sweep", "schedule": 1, "options": {"expires": 5}}
}
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # keeps no file
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_POOL = "threads"  # jobs mostly wait for the model
CELERY_WORKER_CONCURRENCY = 64
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

# Django

INSTALLED_APPS = [
    # First, so that their translations come before a library's for the same phrase.
    "axit",
    "channels_app",
    "tickets",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular",
    "lucide",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "channels_app.accounts.middleware.member_language",
    "axit.operations.first_visit.ask_for_setup",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
]

ROOT_URLCONF = "axit.urls"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["lucide.templatetags.lucide"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "channels_app.shell.context",
                "tickets.web.notices.context",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

AUTH_USER_MODEL = "channels_app.User"
LOGIN_URL = "sign_in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ko", "한국어")]
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    # How far X-Forwarded-For is believed. AXIT speaks no TLS itself, so HTTPS means a proxy.
    "NUM_PROXIES": env.int("AXIT_PROXIES", int(PUBLIC_URL.startswith("https://"))),
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "channels_app.api.authentication.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PAGINATION_CLASS": "channels_app.api.pagination.Pages",
    "EXCEPTION_HANDLER": "channels_app.api.errors.answer_error",
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
}
SPECTACULAR_SETTINGS = {"TITLE": "AXIT", "VERSION": "1"}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"terminal": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["terminal"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "tickets": {"level": env.str("AXIT_LOG_LEVEL", "INFO")},
    },
}
