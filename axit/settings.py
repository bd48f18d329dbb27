"""Everything follows from a few environment variables; with none set, AXIT runs embedded."""

import sys
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import psutil
from csp.constants import NONE, SELF

from axit import environment as env
from axit.logs import name_job
from axit.secrets import lasting_secret
from axit.static_version import static_version
from channels_app.accounts.oidc_settings import oidc_providers

django_stubs_ext.monkeypatch()

# A wheel carries templates, static files and translations inside the package.
_package = Path(__file__).resolve().parent
_installed = (_package / "templates").is_dir()
ASSETS_DIR = _package if _installed else _package.parent

_default_data = Path.home() / ".local/share/axit" if _installed else ASSETS_DIR / "data"
DATA_DIR = Path(env.text("AXIT_DATA_DIR") or _default_data).expanduser().resolve()
try:
    DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    SECRET_KEY = lasting_secret(DATA_DIR / "secrets/django")
    ENCRYPTION_KEY = lasting_secret(DATA_DIR / "secrets/encryption")
    VAPID_SECRET = lasting_secret(DATA_DIR / "secrets/vapid")
    METRICS_TOKEN = lasting_secret(DATA_DIR / "secrets/metrics")
except OSError as error:
    sys.exit(f"AXIT_DATA_DIR must be a folder that this user can write: {error}")

# Runs

LAUNCHER = env.choice("AXIT_LAUNCHER", "bubblewrap", "docker")
WORKER_IMAGE = env.text("AXIT_WORKER_IMAGE", "axit-worker")
RUN_MEMORY_BYTES = env.whole_number("AXIT_RUN_MEMORY_MB", 2048) * 2**20
MAX_RUNS = env.whole_number(
    "AXIT_MAX_RUNS", max(2, psutil.virtual_memory().total // RUN_MEMORY_BYTES)
)
LEASE_SECONDS = env.seconds("AXIT_LEASE_SECONDS", 60)
SILENCE_SECONDS = env.seconds("AXIT_SILENCE_SECONDS", 60)
MIN_FREE_DISK_BYTES = env.whole_number("AXIT_MIN_FREE_DISK_MB", 500, least=0) * 2**20
MAX_UPLOAD_BYTES = env.whole_number("AXIT_MAX_UPLOAD_MB", 100) * 2**20
HISTORY_BYTES = env.whole_number("AXIT_HISTORY_MB", 2048) * 2**20
MESSAGES_PER_MINUTE = env.whole_number("AXIT_MESSAGES_PER_MINUTE", 3000, least=0)
KEEP_LOGS_DAYS = env.whole_number("AXIT_KEEP_LOGS_DAYS", 90, least=0, most=36500)
KEEP_ENGINE_STATE_DAYS = env.whole_number("AXIT_KEEP_ENGINE_STATE_DAYS", 30, least=0, most=36500)

# Address

PUBLIC_URL = env.origin("AXIT_PUBLIC_URL")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
else:
    SECURE_CROSS_ORIGIN_OPENER_POLICY = None  # over plain HTTP, browsers refuse it with an error

# Storage and messaging

REDIS_URL = env.redis_url("REDIS_URL")
DATABASES = {
    "default": env.database("DATABASE_URL", "AXIT_DATABASE_PASSWORD_FILE")
    or {"ENGINE": "sqlite", "NAME": DATA_DIR / "axit.sqlite3"}
}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["ENGINE"] = "axit.sqlite"
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
    }
else:
    DATABASES["default"]["ENGINE"] = "axit.postgresql"
    DATABASES["default"]["OPTIONS"] = {
        # Reconnecting would wait ever longer between tries, so it is given up early and begun anew.
        "pool": {
            "min_size": 2,
            "max_size": 20,
            "timeout": 15,
            "reconnect_timeout": 2,
            "reconnect_failed": lambda pool: pool.check(),
        },
        "connect_timeout": 5,
        "prepare_threshold": 0,  # only for the queries of channels_app.compiled
        # A process that freezes in a transaction must not keep its channel locked.
        "options": f"-c idle_in_transaction_session_timeout={max(5, LEASE_SECONDS / 3):.0f}s",
        **DATABASES["default"].get("OPTIONS", {}),
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
if REDIS_URL:
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_timeout": 5, "socket_connect_timeout": 2}
else:
    CELERY_BROKER_TRANSPORT = "axit.broker:Transport"
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "tickets.sweep", "schedule": 1, "options": {"expires": 5}}
}
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # keeps no file
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_PUBLISH_RETRY = False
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
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "drf_spectacular",
    "rest_framework",
]

MIDDLEWARE = [
    "axit.operations.health.answer_monitors",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "axit.operations.proxies.name_trouble",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "channels_app.accounts.middleware.member_language",
    "channels_app.accounts.middleware.keep_workspace",
    "allauth.account.middleware.AccountMiddleware",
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
            "builtins": ["channels_app.icons"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "channels_app.shell.context",
                "channels_app.accounts.context.context",
                "tickets.web.notices.context",
            ],
        },
    }
]

# Sidebars, under keys made of all that they show.
_in_memory = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}
CACHES = {
    "default": _in_memory,
    "template_fragments": {**_in_memory, "LOCATION": "fragments", "OPTIONS": {"MAX_ENTRIES": 100}},
}

STATIC_URL = f"/static/{static_version(ASSETS_DIR / 'static')}/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = STATIC_URL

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
AUTHENTICATION_BACKENDS = ["channels_app.accounts.sessions.Backend"]
SESSION_ENGINE = "channels_app.accounts.sessions"
LOGIN_URL = "sign_in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
]

OIDC_ISSUER = env.text("AXIT_OIDC_ISSUER").rstrip("/")
OIDC_NAME = env.text("AXIT_OIDC_NAME", "SSO")
ACCOUNT_USER_MODEL_EMAIL_FIELD = None
SOCIALACCOUNT_ADAPTER = "channels_app.accounts.oidc.Adapter"
SOCIALACCOUNT_PROVIDERS = oidc_providers(
    OIDC_ISSUER, env.text("AXIT_OIDC_CLIENT_ID"), env.text("AXIT_OIDC_CLIENT_SECRET")
)

# A browser names the address that its pushes go to, so only these origins are believed.
PUSH_SERVICES = env.words(
    "AXIT_PUSH_SERVICES",
    [
        "https://fcm.googleapis.com",
        "https://jmt17.google.com",
        "https://*.push.apple.com",
        "https://*.push.services.mozilla.com",
        "https://*.notify.windows.com",
    ],
)

GITHUB_API_URL = env.text("AXIT_GITHUB_API_URL", "https://api.github.com").rstrip("/")
GITHUB_POLL_SECONDS = env.whole_number("AXIT_GITHUB_POLL_SECONDS", 60)

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ko", "한국어")]
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    # How far X-Forwarded-For is believed. AXIT speaks no TLS itself, so HTTPS means a proxy.
    "NUM_PROXIES": env.whole_number(
        "AXIT_PROXIES", int(PUBLIC_URL.startswith("https://")), least=0
    ),
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "channels_app.api.authentication.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PAGINATION_CLASS": "channels_app.api.pagination.Pages",
    "EXCEPTION_HANDLER": "channels_app.api.errors.answer_error",
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "channels_app.api.schema.Schema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "AXIT",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    # Choices stay with their fields, so that two fields called `kind` or `state` cannot collide.
    "POSTPROCESSING_HOOKS": [],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s%(job)s: %(message)s"}},
    "handlers": {
        "terminal": {"class": "logging.StreamHandler", "formatter": "line", "filters": [name_job]}
    },
    "root": {"handlers": ["terminal"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "tickets": {"level": env.choice("AXIT_LOG_LEVEL", "INFO", "DEBUG", "WARNING", "ERROR")},
    },
}
