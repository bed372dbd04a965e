"""The certificate for prose that needs no model."""
