"""Five extractions, each with one slip, give the right invoice. With an agent, pass `response_format` as usual."""

import json

from langgraph_elgate import select

INVOICE = "Invoice A-5120 from Holt Timber, dated 9 April 2026. Subtotal $860.00. Tax $68.80. Total $928.80."
right = {"number": "A-5120", "vendor": "Holt Timber", "date": "2026-04-09", "tax": 68.8, "total": 928.8}
slips = [{"number": "A-5210"}, {"vendor": "Holm Lumber"}, {"date": "2026-09-04"}, {"tax": 86.6}, {"total": 982.8}]

decision = select("Extract the invoice as JSON.", [json.dumps(right | slip) for slip in slips], evidence=[INVOICE])
print(decision.outcome, decision.text)
for field in decision.proof.fields:
    print(f"{field.path}: {field.votes} of 5 votes, from {field.quote!r}")
