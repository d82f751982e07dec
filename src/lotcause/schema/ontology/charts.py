"""Frozen control limits."""
