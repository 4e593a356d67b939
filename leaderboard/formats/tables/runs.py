"""A table of per-task results is one run unless tasks repeat. Then a model or run column splits it."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations
from typing import Any

from leaderboard.core import names
from leaderboard.core.display import first_few, plural, shortened
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.bundle import Bundle
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.submission import Catalogue, Submission, TaskResult, skipped_task_warnings
from leaderboard.formats.tables.scores import ScoreReader, TableRow
from leaderboard.formats.tables.sheets import Sheet, read_sheet

MAX_RUNS = 100
_SPLITTERS = ("run_id", "model", "run", "effort", "agent", "rollout")

Groups = dict[tuple[str, ...], list[TableRow]]


def read_table(bundle: Bundle, name: str, catalogue: Catalogue, about: Manifest) -> list[Submission]:
    sheet = read_sheet(bundle.read(name), name, bundle.limits)
    warnings = [*bundle.warnings, *sheet.warnings]
    entries = _entries(sheet, name, catalogue, warnings)
    reader = ScoreReader(name, sheet.columns, entries)
    results = reader.read()
    by, groups = _split(entries, name)
    totals = {
        task: catalogue[task].expected.bit_count()
        for task in {e.task for e in entries if results[e.line].total}
    }
    submissions = []
    for key, group in groups.items():
        # By its own rows, so that adding a run to the table leaves the others unchanged.
        digest = _content_hash(group, with_optional_cells=True)
        run = Submission(
            digest, results={e.task: results[e.line] for e in group}, warnings=warnings + reader.warnings
        )
        if group[0].optional_cells:
            run.earlier_content_hash = _content_hash(group, with_optional_cells=False)
        if not any(result.evidence for result in run.results.values()):
            raise LeaderboardError(f"{name} has no scores{' for ' + ' '.join(key) if by else ''}.")
        run.manifest = _manifest(about, group, by, run.warnings)
        run.warnings += _other_totals(run.results, totals)
        submissions.append(run)
    if len({run.manifest.submission_id for run in submissions}) < len(submissions):
        raise LeaderboardError(
            f"{name} has runs whose names differ only in case or punctuation. Rename them."
        )
    return submissions


def _content_hash(rows: list[TableRow], *, with_optional_cells: bool) -> str:
    hashed_rows = []
    for row in rows:
        cells = row.cells | row.optional_cells if with_optional_cells else row.cells
        hashed_rows.append((row.task, *map(str, cells.values())))
    return hashlib.sha256(repr(sorted(hashed_rows)).encode()).hexdigest()


def _entries(sheet: Sheet, name: str, catalogue: Catalogue, warnings: list[str]) -> list[TableRow]:
    known = {task.casefold(): task for task in catalogue}
    entries: dict[tuple[str, ...], TableRow] = {}
    unknown, nameless, copies = set(), [], []
    for line, cells, optional_cells in sheet.rows:
        written = names.one_line(str(cells.pop("task")).replace("\u200b", ""))
        if not written:
            nameless.append(str(line))
        elif (task := known.get(written.casefold())) is None:
            unknown.add(written)
        elif (
            entries.setdefault(
                (task, *map(str, cells.values())), TableRow(line, task, cells, optional_cells)
            ).line
            != line
        ):
            copies.append(str(line))
    skipped = skipped_task_warnings(sorted(unknown), catalogue)
    if not entries:
        raise LeaderboardError(f"{name} has results for no known task.", *skipped)
    warnings += skipped
    for lines, what in ((nameless, "name no task"), (copies, "repeat an earlier one")):
        if lines:
            warnings.append(f"Skipped the lines that {what}: {first_few(lines, 10)}.")
    return list(entries.values())


def _split(entries: list[TableRow], name: str) -> tuple[tuple[str, ...], Groups]:
    """The columns that tell the runs apart, and each run's rows. The split into fewest runs wins."""
    task, repeats = Counter(entry.task for entry in entries).most_common(1)[0]
    if repeats == 1:
        return (), {(): entries}
    labels = {
        meaning: [e.label(meaning) for e in entries] for meaning in _SPLITTERS if meaning in entries[0].cells
    }
    splits = []
    for by in (by for size in (1, 2, 3, 4) for by in combinations(labels, size)):
        groups: Groups = defaultdict(list)
        for entry, key in zip(entries, zip(*(labels[meaning] for meaning in by), strict=True), strict=True):
            groups[key].append(entry)
        unique = all(len({entry.task for entry in group}) == len(group) for group in groups.values())
        unmixed = all(
            len({e.label(m) for e in group}) == 1 for group in groups.values() for m in ("model", "effort")
        )
        # A column with another value on nearly every row names rows, not runs.
        if unique and unmixed and (len(groups) == repeats or 2 * len(groups) <= len(entries)):
            splits.append((by, groups))
    if not splits:
        lines = first_few([str(entry.line) for entry in entries if entry.task == task], 5)
        raise LeaderboardError(
            f"{name} has {task} on lines {lines}, and no model or run column tells them apart."
        )
    by, groups = min(splits, key=lambda split: len(split[1]))
    if len(groups) > MAX_RUNS:
        raise LeaderboardError(f"{name} has {len(groups):,} runs, over {MAX_RUNS}, the limit for a table.")
    return by, groups


def _manifest(about: Manifest, group: list[TableRow], by: tuple[str, ...], warnings: list[str]) -> Manifest:
    def shared(meaning: str) -> str:
        values = sorted({shortened(entry.label(meaning), names.MAX_LENGTH) for entry in group} - {""})
        if len(values) > 1 and meaning in ("model", "effort"):
            warnings.append(
                f"The rows name several {meaning}s ({first_few(values)}), "
                "but no task repeats: this is one run."
            )
        return values[0] if len(values) == 1 else ""

    said: dict[str, Any] = {
        meaning: shared(meaning) or getattr(about, meaning)
        for meaning in ("model", "effort", "provider", "agent")
    }
    run_id = shared("run_id") if not by or by == ("run_id",) else ""
    if by:
        key = [group[0].label(meaning) for meaning in by if meaning != "model"]
        # A bare 1 or 2 is a count, and would collide with another table's.
        if not names.is_id(run_id) or run_id.isdigit():
            run_id = names.slug(" ".join([said["model"], *key])) or "unnamed"
        said["model"] = said["model"] or shortened(" ".join(key), names.MAX_LENGTH)
    elif not names.is_id(run_id) or run_id.isdigit():
        run_id = about.submission_id
    return replace(about, submission_id=run_id, **said)


def _other_totals(results: dict[str, TaskResult], totals: dict[str, int]) -> list[str]:
    differing = sorted(
        task for task, result in results.items() if result.total and result.total != totals[task]
    )
    if not differing:
        return []
    verb = "differs" if len(differing) == 1 else "differ"
    return [
        f"{plural(len(differing), 'total')} {verb} from the catalogue's ({first_few(differing)}). "
        "The table's scores are used, but they may be over other tests."
    ]
