"""Quality models that were kept."""
