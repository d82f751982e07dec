"""Recipes: settings that put qualities on target, and how the adopted ones have fared."""
