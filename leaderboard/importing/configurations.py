"""Which configuration a run belongs to."""

import re
from itertools import count
from typing import Any

from leaderboard.core import names
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.manifest import Manifest
from leaderboard.models import Board, Configuration, Revision, Run

NO_MODEL = (
    "The files do not say which model was tested. "
    "Name the model (--model), or write it as system.model in submission.yaml."
)

_ABOUT = ("provider", "effort", "agent", "agent_version", "submitter", "release_date", "open_weights")
_SET_UP = ("time_limit_hours", "attempts", "custom_prompt", "internet", "test_feedback")


def described_by(manifest: Manifest, run_id: str) -> dict[str, Any]:
    """The fields of a configuration that a manifest knows."""
    model, effort = names.split_effort(manifest.model)
    values = {name: getattr(manifest, name) for name in (*_ABOUT, *_SET_UP)} | {
        "model": model,
        "effort": manifest.effort or effort,
        "agent_version": manifest.agent_version or names.agent_version_in(run_id),
    }
    return {name: value for name, value in values.items() if value not in ("", None)}


def configuration_for(
    run_id: str, run: Run | None, manifest: Manifest, options: ImportOptions, board: Board
) -> Configuration:
    """A fresh copy of the stored one, or else a new one that is not saved yet."""
    said = described_by(manifest, run_id)
    if found := Configuration.objects.filter(
        pk=run.configuration_id if run else options.configuration
    ).first():
        if found.simulated != board.simulated:
            raise LeaderboardError(f"{found.slug} and the board {board.slug} mix simulated and real results.")
        unmarked = set(Configuration(**said).departures) - set(found.departures)
        if unmarked and found.runs.exclude(pk=run_id).exists():
            raise LeaderboardError(
                f"These results had {', '.join(sorted(unmarked))}, and the other runs of "
                f"{found.slug} did not. Give them a configuration of their own."
            )
        return found
    if not manifest.model or manifest.model.upper() == "TODO":
        raise LeaderboardError(NO_MODEL)
    slug = (
        names.checked_id(options.configuration, "The configuration")
        if options.configuration
        else _free(run_id)
    )
    return Configuration(slug=slug, simulated=board.simulated, **said)


def _free(wanted: str) -> str:
    candidates = (wanted if n == 1 else f"{wanted[: names.MAX_LENGTH - 10]}-{n}" for n in count(1))
    return next(slug for slug in candidates if not Configuration.objects.filter(pk=slug).exists())


def absorb(
    configuration: Configuration, said: dict[str, Any], draft: Revision, run: Run | None, board: Board
) -> list[str]:
    """Takes into a stored configuration what it may of an import. Returns warnings about the rest."""
    others = configuration.runs.exclude(pk=run.pk if run else "")
    if not configuration.edited and (board.public or not others.public().exists()):
        taken = {name for name in _ABOUT if getattr(configuration, name) in ("", None)}
        if not others.exists():
            taken |= {*_SET_UP, *_from_the_registry(configuration, draft, run)}
        for name in taken.intersection(said):
            setattr(configuration, name, said[name])
    kept = [
        f"{name.replace('_', ' ')} ({value}, not {said[name]})"
        for name in said
        if (value := getattr(configuration, name)) not in ("", None) and _plain(value) != _plain(said[name])
    ]
    advice = "If that is wrong, edit it in the admin pages."
    return [f"The configuration {configuration.slug} keeps its {', '.join(kept)}. {advice}"] if kept else []


def _from_the_registry(configuration: Configuration, draft: Revision, run: Run | None) -> list[str]:
    """What a sync wrote, a later sync may correct."""
    if run is None or not draft.origin == run.revision.origin == Revision.Origin.SYNC:
        return []
    before = described_by(run.revision.manifest, run.id)
    return [name for name, value in before.items() if getattr(configuration, name) == value]


def _plain(value: object) -> object:
    """GPT-5.5 and GPT 5.5 are one name."""
    return re.sub(r"[\s_-]", "", value.casefold()) if isinstance(value, str) else value
