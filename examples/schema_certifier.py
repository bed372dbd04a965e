"""Your own certificate: a structured answer must fit a pydantic model, and be in the evidence too."""

from pydantic import BaseModel, Field, ValidationError

from langgraph_elgate import Candidate, Case, all_of, select


class Line(BaseModel):
    operator: str
    stops: int = Field(gt=0)


def fits(case: Case, candidate: Candidate) -> bool:
    try:
        return bool(Line.model_validate_json(candidate.text or ""))
    except ValidationError:
        return False


replies = ['{"operator": "Calder Transit", "stop_count": 31}'] * 2
replies += ['{"operator": "Alder Rail", "stops": 31}', '{"operator": "Calder Transit", "stops": 31}']
evidence = ["The Harbor Line has 31 stops and is run by Calder Transit."]
print(select("Describe the Harbor Line as JSON.", replies, evidence=evidence, certifier=all_of(fits, "default")))
