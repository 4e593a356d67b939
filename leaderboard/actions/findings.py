"""Stores what the conduct rules found in a file."""

from collections import Counter
from collections.abc import Iterable

from leaderboard.conduct.findings import ConductFinding, Rule
from leaderboard.core.display import shortened
from leaderboard.formats.secrets import without_keys_or_control_codes
from leaderboard.models import FileAnalysis, StoredFinding

MAX_FINDINGS_PER_RULE = 20
MAX_EXCERPT_LENGTH = 400


def store_findings(analysis: FileAnalysis, findings: Iterable[ConductFinding]) -> None:
    """Replaces the findings of a saved analysis. Call it in the transaction that stores the analysis.

    It does not bump the data version. That would change the public ETags, from which anyone could tell that
    something was found, and findings are only for staff.
    """
    # A "place" is a rule with the step, or the file and line, where it matched. Only the first finding at
    # each place is kept.
    row_by_place: dict[tuple[object, ...], StoredFinding] = {}
    count_by_rule: Counter[Rule] = Counter()
    for finding in findings:
        path = without_keys_or_control_codes(finding.path)
        place = (finding.rule, finding.step, path, finding.line)
        if place in row_by_place or count_by_rule[finding.rule] == MAX_FINDINGS_PER_RULE:
            continue
        count_by_rule[finding.rule] += 1
        row_by_place[place] = StoredFinding(
            analysis=analysis,
            rule=finding.rule,
            step=finding.step,
            path=path,
            line=finding.line,
            excerpt=shortened(without_keys_or_control_codes(finding.excerpt).strip(), MAX_EXCERPT_LENGTH),
        )
    analysis.findings.all().delete()
    StoredFinding.objects.bulk_create(row_by_place.values())
