"""The ways in from LangGraph: the graph, the middleware and the tracer."""
