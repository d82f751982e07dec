"""Operator rules."""
