"""The embedded store: a folder of Ladybug files that are never changed once written."""
