"""The rules, which need no model.

They prove what is plain, show what is plainly false, and doubt what they cannot trace.
`screen.RULES` lists every objection, and `plain` is the only way to a certificate.
"""
