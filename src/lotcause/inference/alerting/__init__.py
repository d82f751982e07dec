"""Charts newly arrived batches, finds what moved them, and groups what belongs together."""
