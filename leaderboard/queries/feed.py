"""Turns the latest events of the site's public history, such as a run's publication, into feed entries.

A run's "standing" is its rank and figures on its board at one moment.
"""

from dataclasses import dataclass
from datetime import datetime
from uuid import NAMESPACE_URL, uuid5

from django.urls import reverse

from leaderboard.core.display import percent, plural
from leaderboard.core.figure_phrases import describe_scores_and_cost
from leaderboard.core.recorded_standing import RecordedStanding
from leaderboard.models import Board, Event
from leaderboard.queries.history import PublicEvent, history, public_events
from leaderboard.queries.recorded_standings import current_standing_by_run

MAX_ENTRIES = 100


@dataclass(frozen=True, kw_only=True)
class FeedEntry:
    """One event, in plain text."""

    id: str
    time: datetime
    kind: Event.Kind
    title: str
    paragraphs: list[str]
    # The entry links to the page at this URL path.
    path: str


@dataclass(frozen=True, kw_only=True)
class _ShownStanding:
    standing: RecordedStanding
    board: Board
    # This is true if the standing was recorded with the event. If the event recorded none that the public may
    # see, `standing` is today's instead.
    is_from_time_of_event: bool


def feed_entries() -> list[FeedEntry]:
    """Returns the entries, newest first."""
    events = list(history()[:MAX_ENTRIES])
    standing_by_event = _standings_of(events)
    return [_entry(event, standing_by_event.get(event.id)) for event in public_events(events)]


def _standings_of(events: list[Event]) -> dict[int, _ShownStanding]:
    """Maps the id of each event about a public run to where that run stood."""
    public_boards = Board.objects.filter(public=True).in_bulk()
    standing_by_event = {}
    run_id_by_event_without_standing = {}
    for event in events:
        if event.run is None or event.run.withdrawn:
            continue
        standing = event.standing
        if standing and standing.board_slug in public_boards:
            board = public_boards[standing.board_slug]
            standing_by_event[event.pk] = _ShownStanding(
                standing=standing, board=board, is_from_time_of_event=True
            )
        else:
            run_id_by_event_without_standing[event.pk] = event.run.id

    standing_by_run = current_standing_by_run(run_id_by_event_without_standing.values())
    for event_id, run_id in run_id_by_event_without_standing.items():
        standing = standing_by_run.get(run_id)
        if standing:
            board = public_boards[standing.board_slug]
            standing_by_event[event_id] = _ShownStanding(
                standing=standing, board=board, is_from_time_of_event=False
            )
    return standing_by_event


def _entry(event: PublicEvent, shown_standing: _ShownStanding | None) -> FeedEntry:
    title = _heading(event)
    paragraphs = []
    if shown_standing:
        title += f", {_short_standing(shown_standing)}"
        paragraphs.append(_describe_standing(shown_standing))
    if event.reason:
        paragraphs.append(f"Reason: {event.reason}")
    if event.detail_beyond_changes:
        paragraphs.append(event.detail_beyond_changes)
    for change in event.changes:
        if change.before != change.after:
            paragraphs.append(f"{change.label}: {change.before} → {change.after}")
    # The id depends on neither the site's address nor the run's id, which can both change.
    unique_name = f"{event.id} {event.time.isoformat()}"
    return FeedEntry(
        id=uuid5(NAMESPACE_URL, unique_name).urn,
        time=event.time,
        kind=event.kind,
        title=title,
        paragraphs=paragraphs,
        path=_path(event),
    )


def _heading(event: PublicEvent) -> str:
    subjects = []
    if event.run:
        subjects.append(str(event.run.configuration))
    elif event.kind is Event.Kind.WITHDRAWN:
        subjects.append("a run that is no longer shown")
    if event.task:
        subjects.append(event.task.name)
    if event.snapshot:
        subjects.append(event.snapshot.name + (" (simulated)" if event.snapshot.simulated else ""))
    if not subjects:
        return event.kind.label
    return f"{event.kind.label}: {' on '.join(subjects)}"


def _path(event: PublicEvent) -> str:
    if event.has_test_list:
        return reverse("history-tests", args=[event.id])
    subject = event.run or event.snapshot
    return subject.get_absolute_url() if subject else reverse("history")


def _short_standing(shown_standing: _ShownStanding) -> str:
    standing = shown_standing.standing
    place = "partial and unranked" if standing.rank is None else f"rank {standing.rank}"
    if not shown_standing.board.is_official:
        place += f" on {shown_standing.board.name}"
    text = f"{percent(standing.figures.resolved)} resolved, {place}"
    return f"{text} at the time" if shown_standing.is_from_time_of_event else f"{text} now"


def _describe_standing(shown_standing: _ShownStanding) -> str:
    standing = shown_standing.standing
    moment = (
        "Just after this change"
        if shown_standing.is_from_time_of_event
        else "Now, and not at the time of this change"
    )
    figures = describe_scores_and_cost(standing.figures, standing.task_count)
    sentences = [f"{moment}, on {shown_standing.board.name}: {figures}."]
    if standing.rank is None:
        attempted = f"{standing.figures.tasks_attempted} of {plural(standing.task_count, 'task')}"
        sentences.append(f"No rank, as it attempted only {attempted}.")
    else:
        mean = f", for the mean of {standing.row_run_count} runs" if standing.row_run_count > 1 else ""
        sentences.append(f"Rank {standing.rank} of {standing.ranked_row_count}{mean}.")
    if standing.departures:
        sentences.append(f"Not the standard set-up: {', '.join(standing.departures)}.")
    if standing.is_flagged:
        sentences.append("The run is flagged, and its page says why.")
    if standing.local_strike_count:
        tests = plural(standing.local_strike_count, "test")
        sentences.append(f"Not the official scores: this site's own strikes change the counting of {tests}.")
    return " ".join(sentences)
