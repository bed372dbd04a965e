"""Where passages come from, and how they are ranked."""
