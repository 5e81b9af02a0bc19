"""Builds the codes and quantities that FHIR resources share."""

from typing import Any

Resource = dict[str, Any]
LOINC, UCUM = "http://loinc.org", "http://unitsofmeasure.org"
TERMS = "http://terminology.hl7.org/CodeSystem"
LOCAL = "urn:striderx:codes"  # StrideRx's own names, for whatever has no confirmed standard code


def concept(words: str, system: str, *codes: str) -> Resource:
    """Returns a CodeableConcept. The words are StrideRx's, so they are no code's `display`."""
    coding = [{"system": system, "code": code} for code in codes]
    return present({"coding": coding, "text": words})


def term(code_system: str, code: str) -> Resource:
    """Returns a code from one of HL7's own code systems, such as observation-category."""
    return concept("", f"{TERMS}/{code_system}", code)


def quantity(value: float, unit: str) -> Resource:
    """Returns the value of an observation or of its component, in a UCUM unit."""
    return {"valueQuantity": {"value": round(value, 2), "unit": unit, "system": UCUM, "code": unit}}


def present(elements: Resource) -> Resource:
    """Returns the elements that have a value. FHIR allows no null, empty text or empty list."""
    return {name: value for name, value in elements.items() if value}
