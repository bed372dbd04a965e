"""The gate as a LangGraph graph."""
