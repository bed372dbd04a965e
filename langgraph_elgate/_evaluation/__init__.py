"""Pools, sampling, scoring, calibration and the report. Nothing outside this folder reads a gold answer."""
