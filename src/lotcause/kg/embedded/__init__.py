"""A store in a folder: a Parquet file for each table, and a Ladybug copy that answers Cypher."""
