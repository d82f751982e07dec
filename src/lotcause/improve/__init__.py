"""Recipes and operator rules."""
