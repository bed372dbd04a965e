"""Scores a reply step by step, on seven channels. `docs/steps.md` defines them."""
