"""Learns from a log when operators change a setting, and applies that to new states."""
