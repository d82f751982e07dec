"""Quality models and their validation."""
