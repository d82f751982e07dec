"""Historian exports: read as samples, reduced over each batch's steps, and the newest kept."""
