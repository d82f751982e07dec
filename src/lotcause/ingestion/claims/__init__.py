"""Reads what people know: sheets and Turtle files of claims, and prose."""
