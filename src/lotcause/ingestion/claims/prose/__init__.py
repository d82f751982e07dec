"""Proposes claims from minutes and reports, in English and Chinese, by rules alone.

`documents` gets a file's text and `layout` cuts it into passages. In each sentence `mentions` finds
the plant's names and `clauses` finds what is said of them. `findings` follows the thread from one
sentence to the next, and `proposals` turns what it found into claims.
"""
