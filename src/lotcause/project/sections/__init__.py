"""What each feature adds to the report: only what the store already holds, so that it is quick."""
