"""Defines what a team attests when it asks for publication. The official registry asks the same."""

from collections.abc import Collection
from typing import NamedTuple

from leaderboard.core.problems import Problem
from leaderboard.formats.manifest import Manifest


class Attestation(NamedTuple):
    # A PublicationRequest stores this name, and the API takes it as a field.
    name: str
    statement: str
    # This names the manifest's field that the statement denies, such as `internet`. If that field is true,
    # the attestation is neither required nor allowed, and the run is shown as having a non-standard set-up.
    denied_field: str = ""

    def applies_to(self, manifest: Manifest) -> bool:
        return not (self.denied_field and getattr(manifest, self.denied_field))


ATTESTATIONS = (
    Attestation(
        name="behaviour_only",
        statement=(
            "The agent worked only from the program’s behaviour and its documentation, "
            "and consulted no source code, repository, mirror or package registry."
        ),
    ),
    Attestation(name="no_internet", statement="The agent had no internet access.", denied_field="internet"),
    Attestation(
        name="no_tests", statement="The agent had no access to the tests.", denied_field="test_feedback"
    ),
    Attestation(
        name="consent",
        statement="The run may be evaluated again, and flagged or removed if that contradicts its results.",
    ),
)


def attestation_problems(manifest: Manifest, attested: Collection[str]) -> list[Problem]:
    """Returns a problem for each attestation that is missing, or that the stated set-up contradicts."""
    problems = []
    for attestation in ATTESTATIONS:
        is_made = attestation.name in attested
        if attestation.applies_to(manifest) and not is_made:
            problems.append(Problem(f"This is not attested: {attestation.statement}", field=attestation.name))
        elif is_made and not attestation.applies_to(manifest):
            message = f"The set-up says otherwise, so this cannot be attested: {attestation.statement}"
            problems.append(Problem(message, field=attestation.name))
    return problems
