"""The Gene Ontology and its annotations."""
