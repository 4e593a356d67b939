"""Publishes an upload from its page, but only if that would still do what the page showed.

A "subject" is a set of named values that a page showed. The page's form carries hashes of them, by which
`changed_since_shown` tells whether they have changed.

An upload has one "part" for each run in it. A part's "placement" is the run id, the configuration and the
board that it would get if it were published.
"""

import zlib
from collections.abc import Sequence

from django.contrib import messages
from django.http import HttpRequest

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.problems import Problem
from leaderboard.importing import uploads
from leaderboard.importing.placement import Placement
from leaderboard.importing.planning import ImportPlan
from leaderboard.models import UploadPart
from leaderboard.queries.identity import System
from leaderboard.web.staff.form_tokens import Subject, changed_since_shown


def subject_of_part(part: UploadPart, placement: Placement) -> Subject:
    """Returns the part's run id, its board and what it replaces, as a subject (see `form_tokens`).

    Nothing is published if these have changed since the page was shown.
    """
    return {
        f"destination-{part.pk}": (placement.run_id, placement.board.slug),
        **_subject_of_replacement(part, placement),
    }


def _subject_of_replacement(part: UploadPart, placement: Placement) -> Subject:
    """Returns, as a subject, the run and the revision that the part would replace.

    If publishing would list that run under another model, effort or agent, the subject has those too.
    """
    run = placement.existing_run
    new_label = (placement.configuration.slug, System.from_configuration(placement.configuration))
    return {
        f"replaced-{part.pk}": (run.id, run.revision_id) if run else None,
        f"relabelled-{part.pk}": new_label if placement.is_relabelled else None,
    }


def subject_of_options(part: UploadPart) -> Subject:
    """Returns a part's saved options as a subject. "Publish all its runs" stops if they have changed."""
    return {f"options-{part.pk}": part.import_options.to_json()}


def subject_of_warnings(warnings: Sequence[Problem]) -> Subject:
    """Returns the warnings as a subject, in which each is named by a hash of its message.

    `changed_since_shown` checks only the names that a subject has now. So a new warning counts as a change,
    and one that has vanished does not.
    """
    return {f"warning-{zlib.crc32(ascii(warning.message).encode())}": warning.message for warning in warnings}


def untick_replace_unless_shown(request: HttpRequest, part: UploadPart, placement: Placement | None) -> None:
    """Turns the part's `replace` option off, unless the page showed what the part would now replace.

    The admin's tick on Replace was consent to overwrite the results that the page showed, and no others.
    """
    if placement and not changed_since_shown(request, _subject_of_replacement(part, placement)):
        return
    if part.import_options.replace:
        part.import_options = part.import_options.edited({"replace": False})
        uploads.save_options([part])


def publish_as_shown(
    request: HttpRequest, parts: Sequence[UploadPart], *, edited_part: UploadPart | None
) -> bool:
    """Publishes all of the parts and returns True, or publishes none, tells the admin why and returns False.

    Call it under the write lock. `edited_part` is the part whose options came with this request, if any did.
    """
    try:
        plans = uploads.plan_parts_even_if_blocked(parts)
    except LeaderboardError as error:
        for part, placement in uploads.place_parts(parts).items():
            untick_replace_unless_shown(request, part, placement)
        _report_blockers(request, error)
        return False

    differences = []
    for part, plan in zip(parts, plans, strict=True):
        if changed_since_shown(request, subject_of_part(part, plan.placement)):
            differences.append(_describe_difference(plan, plans))
            untick_replace_unless_shown(request, part, plan.placement)
        elif part != edited_part and changed_since_shown(request, subject_of_options(part)):
            differences.append(
                f"The form of {plan.run.id} was edited in the meantime. Check it, and publish again."
            )
    blockers = [plan.blocker for plan in plans if plan.blocker]
    if differences:
        for difference in dict.fromkeys(differences):
            messages.warning(request, f"Nothing was published yet. {difference}")
        return False
    if blockers:
        _report_blockers(request, LeaderboardError(*blockers))
        return False
    if edited_part and _has_unseen_warning(request, edited_part, plans):
        messages.warning(
            request, "Nothing was published yet. This run has a new warning. Read it, and publish again."
        )
        return False
    uploads.publish_planned(parts, plans)
    return True


def _has_unseen_warning(request: HttpRequest, part: UploadPart, plans: Sequence[ImportPlan]) -> bool:
    # The page showed the part's warnings as if it alone were published. A plan for several parts can give
    # other warnings, so in that case the part is previewed alone again.
    warnings = plans[0].warnings if len(plans) == 1 else uploads.preview_parts([part])[0].warnings
    return bool(changed_since_shown(request, subject_of_warnings(warnings)))


def _report_blockers(request: HttpRequest, error: LeaderboardError) -> None:
    messages.warning(request, "Nothing was published yet.")
    # A blocker is a problem that prevents publishing. The page previews one part at a time, and lists only
    # that part's blockers. So after "Publish all its runs", every part's blockers are shown as messages.
    if request.POST.get("action") == "publish-all":
        for problem in error.problems:
            messages.error(request, problem.page_text)


def _describe_difference(plan: ImportPlan, plans: Sequence[ImportPlan]) -> str:
    """Tells the admin what publishing would do, where that is not what the page showed."""
    run_id = plan.run.id
    if sum(other_plan.run.id == run_id for other_plan in plans) > 1:
        return f"Several of these runs would take the id {run_id}. Give each an id of its own."
    if plan.placement.is_relabelled:
        new_system = System.from_configuration(plan.placement.configuration)
        outcome = f"The id {run_id} belongs to a published run, which would become one of {new_system}"
    elif plan.placement.existing_run:
        outcome = f"The id {run_id} belongs to a published run"
    else:
        outcome = f"The run would take the id {run_id}"
    return (
        f"{outcome}, and the board would be {plan.placement.board.name}. "
        "The page showed something else, so check this new preview, and publish again."
    )
