"""Reads the history of publications and corrections, as the public may see it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import QuerySet

from leaderboard.core.changed_values import RecordedValue
from leaderboard.core.display import first_few, plural, shortened
from leaderboard.models import Board, Configuration, Event, Run, Snapshot, StrikeDetail, Task
from leaderboard.queries.lookups import NotFoundError

_HIDDEN_VALUE_TEXT = "not public"
_MAX_SHOWN_TEST_NAME_LENGTH = 200


@dataclass(frozen=True)
class PublicChange:
    # `field` names what changed as the API does, such as `pass_rate`. `label` is its name on pages.
    field: str
    label: str
    before: str
    after: str


@dataclass(frozen=True)
class PublicEvent:
    """An event as the public sees it, which never names a withdrawn run, a hidden board or a hidden task."""

    id: int
    time: datetime
    kind: Event.Kind
    # The run is None if the event concerns no run, and also if its run is withdrawn.
    run: Run | None
    # The task is None if the event concerns no task, and also if it concerns several.
    task: Task | None
    snapshot: Snapshot | None
    # `detail` is the site's own description of the event, and `reason` is the reason that was given for it.
    detail: str
    reason: str
    changes: list[PublicChange]
    # Only an event that struck tests, or counted them again, can have a list of those tests.
    has_test_list: bool

    @property
    def detail_beyond_changes(self) -> str:
        """Returns the part of `detail` that `changes` does not repeat, for a page that shows both."""
        # If an edit has old and new values, its detail only names the fields that changed.
        if self.changes and self.kind is Event.Kind.EDITED:
            return ""
        detail = self.detail
        for change in self.changes:
            detail = detail.removeprefix(f"{change.label}: {change.after}. ")
        return detail


def history() -> QuerySet[Event]:
    """Returns the public events, newest first. Pass them through `public_events` before showing them."""
    events = Event.objects.public().select_related("run__configuration", "task", "snapshot")
    return events.defer("snapshot__document")


def public_events(events: Iterable[Event]) -> list[PublicEvent]:
    """Returns the events without anything that the public may not see."""
    events = list(events)
    # An event can list every test of the catalogue, so the tests' names are not loaded here.
    public_details = StrikeDetail.objects.public().filter(event__in=events).defer("tests")
    details_by_event = defaultdict(list)
    for strike_detail in public_details:
        details_by_event[strike_detail.event_id].append(strike_detail)
    value_filter = _HiddenValueFilter()

    shown_events = []
    for event in events:
        strike_details = details_by_event[event.pk]
        run_is_public = event.run is not None and not event.run.withdrawn
        shown_event = PublicEvent(
            id=event.pk,
            time=event.time,
            kind=Event.Kind(event.kind),
            run=event.run if run_is_public else None,
            task=event.task,
            snapshot=event.snapshot,
            detail=event.detail,
            reason=event.reason,
            changes=value_filter.changes_of(event),
            has_test_list=bool(strike_details),
        )
        if strike_details and event.task is None:
            shown_event = _with_summary_of_strikes(strike_details, shown_event)
        shown_events.append(shown_event)
    return shown_events


def find_test_list(event_id: int) -> tuple[PublicEvent, QuerySet[StrikeDetail]]:
    """Returns a public event with the tests that it struck, or counted again, on each public task."""
    events = public_events(history().filter(pk=event_id))
    if not events or not events[0].has_test_list:
        raise NotFoundError("The history has no such entry with a list of tests.")
    return events[0], StrikeDetail.objects.public().filter(event=event_id).select_related("task")


def describe_tests(tests: list[str]) -> str:
    """Counts the tests and names the first of them, as in `5 tests: a, b, c and 2 more`."""
    return f"{plural(len(tests), 'test')}: {first_few_tests(tests)}"


def first_few_tests(tests: list[str]) -> str:
    return first_few([shortened(test, _MAX_SHOWN_TEST_NAME_LENGTH) for test in tests])


def _with_summary_of_strikes(strike_details: list[StrikeDetail], event: PublicEvent) -> PublicEvent:
    """Returns a copy of an event that struck tests on several tasks, reworded from `strike_details` alone.

    Each StrikeDetail lists the event's tests on one task. Callers pass only those of public tasks, so that no
    count reveals a hidden task.
    """
    if len(strike_details) == 1:
        [only_detail] = strike_details
        kind = Event.Kind(only_detail.kind)
        return replace(event, kind=kind, task=only_detail.task, detail=describe_tests(only_detail.tests))
    struck = [detail for detail in strike_details if detail.kind == Event.Kind.STRUCK]
    counted_again = [detail for detail in strike_details if detail.kind == Event.Kind.UNSTRUCK]
    if struck and counted_again:
        summary = f"Struck: {_describe_counts(struck)}. Counted again: {_describe_counts(counted_again)}."
        return replace(event, detail=summary)
    return replace(event, kind=Event.Kind(strike_details[0].kind), detail=_describe_counts(strike_details))


def _describe_counts(strike_details: list[StrikeDetail]) -> str:
    test_count = sum(detail.test_count for detail in strike_details)
    return f"{plural(test_count, 'test')} on {plural(len(strike_details), 'task')}"


class _HiddenValueFilter:
    """Hides the old and new values that belong to a board or a configuration that only staff see."""

    def __init__(self) -> None:
        self._public_boards = set(Board.objects.filter(public=True).values_list("slug", flat=True))
        # A configuration is hidden only if it has runs and none is public. One without runs is not hidden.
        used_configurations = Configuration.objects.filter(pk__in=Run.objects.values("configuration"))
        hidden = used_configurations.exclude(pk__in=Run.objects.public().values("configuration"))
        self._hidden_configurations = set(hidden.values_list("slug", flat=True))

    def changes_of(self, event: Event) -> list[PublicChange]:
        return [
            PublicChange(
                field=change.field,
                label=change.label,
                before=self._shown_text(change.before),
                after=self._shown_text(change.after),
            )
            for change in event.changes
            if self._is_public(change.before) or self._is_public(change.after)
        ]

    def _is_public(self, value: RecordedValue) -> bool:
        is_on_public_board = value.board_slug in self._public_boards
        return is_on_public_board and value.configuration_slug not in self._hidden_configurations

    def _shown_text(self, value: RecordedValue) -> str:
        return value.text if self._is_public(value) else _HIDDEN_VALUE_TEXT
