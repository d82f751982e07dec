"""The web app: a thin face over Project."""
