"""The web app: a thin face over Project."""

LOOPBACK = "127.0.0.1"
MAX_UPLOAD_MEGABYTES = 1024
