"""The pages: a blueprint for each entry of the navigation."""
