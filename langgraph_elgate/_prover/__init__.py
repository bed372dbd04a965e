"""Asks a chat model for a proof. Nothing here is trusted: the verifier checks whatever comes back."""
