"""The ontology as OWL and SHACL, and the graph as RDF that obeys them."""
