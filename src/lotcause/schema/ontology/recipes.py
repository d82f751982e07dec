"""Adopted recipes."""
