"""Finds the short answer in a reply, and groups the answers that mean the same."""
