"""The six stages of a turn. The graph, the middleware and `select` all run these."""
