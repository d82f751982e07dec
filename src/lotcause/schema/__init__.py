"""The ontology, the plant description and the types that the other packages share."""
