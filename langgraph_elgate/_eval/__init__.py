"""Scores selectors against gold answers. Nothing outside this package reads them."""
