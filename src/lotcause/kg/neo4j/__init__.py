"""The shared store, on a Neo4j server.

Neo4j has no snapshots, and a large load does not fit in one transaction. So a writer first records
how to undo its load, then writes it in pieces, and raises the revision last. Readers lay those
records over what they read, and the next writer uses them to clear away a load that was cut short.
"""
