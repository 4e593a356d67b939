"""Chooses the configuration that an imported run belongs to, and what the import may change in it."""

import copy
from dataclasses import replace
from typing import Any, NamedTuple

from leaderboard.core import names
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.problems import Code, Problem
from leaderboard.core.standard_set_up import SET_UP_FIELDS, STANDARD_SET_UP, STANDARD_TIME_LIMIT_HOURS
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.manifest import Manifest
from leaderboard.importing.known_runs import KnownRuns
from leaderboard.models import Board, Configuration, Revision, Run
from leaderboard.queries.eligibility import check_simulated_configuration_kept_apart
from leaderboard.queries.identity import DESCRIPTIVE_FIELDS, System, is_same_system, stated_fields

NO_MODEL = Problem("The files do not say which model was tested.", code=Code.NO_MODEL, field="model")

_BLANK_VALUES = ("", None)
# A slug that is already in use is cut to this length, which leaves room for a number after it.
_MAX_NUMBERED_SLUG_LENGTH = names.MAX_LENGTH - 10


class ConfigurationChoice(NamedTuple):
    # `configuration` already has the values that the import changes, but they are not saved yet.
    configuration: Configuration
    # `is_new` means that the configuration was built from the manifest alone. It may still have the slug of a
    # stored configuration, which it then overwrites.
    is_new: bool
    warnings: list[str]


def for_run(
    run_id: str,
    revision: Revision,
    manifest: Manifest,
    options: ImportOptions,
    board: Board,
    known_runs: KnownRuns,
) -> ConfigurationChoice:
    """Chooses the run's current configuration, or else the one that `options` names, or else a new one."""
    run = known_runs.runs.get(run_id)
    stored = known_runs.configurations.get(run.configuration_id if run else options.configuration)
    if stored is None and manifest.sibling_hashes and not options.configuration:
        return _for_rollout(run_id, manifest, board, known_runs)
    if stored is None:
        configuration = _new_configuration(manifest, run_id, options.configuration, board, known_runs)
        return ConfigurationChoice(configuration=configuration, is_new=True, warnings=[])
    choice = _join_configuration(
        stored, run_id, manifest, board, known_runs, _fields_that_sync_may_correct(run, revision)
    )
    if options.configuration and options.configuration != stored.slug:
        choice.warnings.append(f"A known id keeps its configuration, so {run_id} stays under {stored.slug}.")
    return choice


def _for_rollout(run_id: str, manifest: Manifest, board: Board, known_runs: KnownRuns) -> ConfigurationChoice:
    """Chooses the configuration of a run that an imported table lists as one of several rollouts.

    The first of these rollouts to be imported gets a new configuration, and the others join it.
    """
    for run in known_runs.runs.values():
        is_sibling = run.revision.content_hash in manifest.sibling_hashes and run.board_id == board.slug
        if is_sibling and is_same_system(manifest, run):
            stored = known_runs.configurations[run.configuration_id]
            return _join_configuration(stored, run_id, manifest, board, known_runs, correctable_fields=[])
    system = System.from_manifest(manifest)
    slug = _unused_slug(names.slug(f"{system.model} {system.effort}") or run_id, known_runs)
    configuration = _new_configuration(manifest, run_id, slug, board, known_runs)
    rollout_count = len(manifest.sibling_hashes) + 1
    warning = f"The table has {rollout_count} rollouts of {system}, which share the configuration {slug}."
    return ConfigurationChoice(configuration=configuration, is_new=True, warnings=[warning])


def for_relabelled_run(
    run: Run, manifest: Manifest, options: ImportOptions, board: Board, known_runs: KnownRuns
) -> ConfigurationChoice:
    """Chooses a configuration for a run whose new results are of another model, effort or agent."""
    old = run.configuration
    requested = known_runs.configurations.get(options.configuration)
    if requested and requested.slug != old.slug:
        choice = _join_configuration(requested, run.id, manifest, board, known_runs, correctable_fields=[])
    else:
        slug = "" if requested else options.configuration
        # If no other run uses the old configuration, the new one takes its slug, so that its URL stays.
        if not slug and not known_runs.other_runs_of(old, run.id):
            slug = old.slug
        named_manifest = replace(manifest, model=manifest.model or str(old))
        configuration = _new_configuration(named_manifest, run.id, slug, board, known_runs)
        choice = ConfigurationChoice(configuration=configuration, is_new=True, warnings=[])
    old_system = System.from_configuration(old)
    new_system = System.from_configuration(choice.configuration)
    choice.warnings.append(f"{run.id} is a run of {old_system}, and becomes one of {new_system}.")
    choice.warnings.extend(_relabelling_loss_warnings(run, choice.configuration))
    return choice


def _relabelling_loss_warnings(run: Run, new: Configuration) -> list[str]:
    """Returns a warning that lists what the run's old configuration has and its new one lacks.

    That includes departures from the standard set-up, such as internet access. The warning calls a departure
    a "mark".
    """
    old = run.configuration
    losses = [f"the mark “{phrase}”" for phrase in old.departures if phrase not in new.departures]
    for name in (*DESCRIPTIVE_FIELDS, *SET_UP_FIELDS):
        value = getattr(old, name)
        new_value = getattr(new, name)
        is_lost = value not in _BLANK_VALUES and _comparable_value(value) != _comparable_value(new_value)
        # The old model, effort and agent are not listed, because another warning already names them.
        if is_lost and name not in System._fields:
            losses.append(f"{name.replace('_', ' ')} ({_as_text(value)})")
    is_rewritten = new.slug == old.slug
    if is_rewritten and old.edited:
        losses.append("an admin's edits")
    if not losses:
        return []
    if is_rewritten:
        return [f"The configuration {old.slug} is rewritten, and loses: {', '.join(losses)}."]
    return [f"{run.id} leaves the configuration {old.slug}, and so loses: {', '.join(losses)}."]


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _join_configuration(
    stored: Configuration,
    run_id: str,
    manifest: Manifest,
    board: Board,
    known_runs: KnownRuns,
    correctable_fields: list[str],
) -> ConfigurationChoice:
    """Chooses a stored configuration, updated from the manifest, and warns of what the two disagree on."""
    stated = stated_fields(manifest, run_id)
    run = known_runs.runs.get(run_id)
    configuration = _updated_configuration(
        stored,
        stated=stated,
        board=board,
        other_runs=known_runs.other_runs_of(stored, run_id),
        is_joining=run is None or run.configuration_id != stored.slug,
        correctable_fields=correctable_fields,
    )
    warnings = _disagreement_warnings(configuration, stated)
    lost_departures = [phrase for phrase in stored.departures if phrase not in configuration.departures]
    if lost_departures:
        warnings.append(
            f"These results state another set-up, so {stored.slug} loses its mark: "
            f"{', '.join(lost_departures)}."
        )
    emptied_fields = [name for name in stored.stated_set_up_fields if getattr(configuration, name) is None]
    if emptied_fields:
        warnings.append(
            f"{stored.slug} will show these as not stated, because these results do not state them: "
            f"{', '.join(emptied_fields).replace('_', ' ')}."
        )
    return ConfigurationChoice(configuration=configuration, is_new=False, warnings=warnings)


def _new_configuration(
    manifest: Manifest, run_id: str, requested_slug: str, board: Board, known_runs: KnownRuns
) -> Configuration:
    """Returns an unsaved configuration. Unless a slug is requested, it is named after the run."""
    # A model named TODO counts as missing, because that is the placeholder in ProgramBench's template.
    if not manifest.model or manifest.model.upper() == "TODO":
        raise LeaderboardError(NO_MODEL)
    if requested_slug:
        slug = names.checked_id(requested_slug, "The configuration")
    else:
        slug = _unused_slug(run_id, known_runs)
    return Configuration(slug=slug, simulated=board.simulated, **stated_fields(manifest, run_id))


def _unused_slug(wanted_slug: str, known_runs: KnownRuns) -> str:
    """Returns the wanted slug, with a number after it if a configuration already has that slug."""
    slug = wanted_slug
    number = 1
    while slug in known_runs.configurations:
        number += 1
        slug = f"{wanted_slug[:_MAX_NUMBERED_SLUG_LENGTH]}-{number}"
    return slug


def _updated_configuration(
    stored: Configuration,
    *,
    stated: dict[str, Any],
    board: Board,
    other_runs: list[Run],
    is_joining: bool,
    correctable_fields: list[str],
) -> Configuration:
    """Returns a copy of a stored configuration, with the changes that the import is allowed to make.

    `stated` has the values that the imported manifest gives, by field name, such as {"effort": "high"}.
    `is_joining` means that the imported run is not yet one of the configuration's runs. `correctable_fields`
    may be overwritten even if they have a value, unless the configuration has other runs or an admin's edits.
    """
    check_simulated_configuration_kept_apart(board, stored)
    new_departures = set(Configuration(**stated).departures) - set(stored.departures)
    if new_departures and other_runs:
        raise LeaderboardError(
            f"These results had {', '.join(sorted(new_departures))}, and the other runs of "
            f"{stored.slug} did not state that. Give them a configuration of their own. "
            "If all of the runs had that set-up, edit the configuration first.",
            field="configuration",
        )
    configuration = copy.copy(stored)
    has_public_runs = any(run.board.public and not run.withdrawn for run in other_runs)
    # A run on a hidden board must not change what the public sees of a configuration.
    if has_public_runs and not board.public:
        return configuration
    if is_joining and other_runs:
        configuration.clear_standard_set_up_fields(except_for=stated)
    settable_fields = _settable_set_up_fields(stored, other_runs)
    if not stored.edited:
        settable_fields.update(name for name in DESCRIPTIVE_FIELDS if getattr(stored, name) in _BLANK_VALUES)
        if not other_runs:
            settable_fields.update(correctable_fields)
    for name in settable_fields.intersection(stated):
        setattr(configuration, name, stated[name])
    return configuration


def _settable_set_up_fields(stored: Configuration, other_runs: list[Run]) -> set[str]:
    """Returns the names of the set-up fields that an import may set in the stored configuration."""
    field_names = set(SET_UP_FIELDS) - set(stored.edited_set_up_fields)
    if other_runs:
        field_names -= set(stored.stated_set_up_fields)
    # A configuration's set-up is shown for all of its runs, but the imported files describe only one. So an
    # import can record "no internet access", say, only if each of the other runs states that too. Only
    # standard values need checking, because `_updated_configuration` has refused any new departure.
    for run in other_runs:
        manifest = run.revision.manifest
        field_names = {name for name in field_names if getattr(manifest, name) == STANDARD_SET_UP[name]}
    # An official run's published time limit is kept if it is not the standard one. It may have applied to
    # only some tasks, and an import that lacks those tasks' trajectories would state the standard limit.
    if stored.set_up_from_programbench and stored.time_limit_hours != STANDARD_TIME_LIMIT_HOURS:
        field_names.discard("time_limit_hours")
    return field_names


def _fields_that_sync_may_correct(run: Run | None, new_revision: Revision) -> list[str]:
    """Returns the configuration's fields that a sync with the registry may overwrite.

    A field may be overwritten if it still has the value that the run's registry entry gave at the last sync.
    There are none unless both the run's published revision and the new one come from a sync.
    """
    if run is None:
        return []
    if new_revision.origin != Revision.Origin.SYNC or run.revision.origin != Revision.Origin.SYNC:
        return []
    last_stated = stated_fields(run.revision.manifest, run.id)
    return [name for name, value in last_stated.items() if getattr(run.configuration, name) == value]


def _disagreement_warnings(configuration: Configuration, stated: dict[str, Any]) -> list[str]:
    """Returns a warning if the configuration keeps values that the import states differently."""
    disagreements = []
    for name, stated_value in stated.items():
        value = getattr(configuration, name)
        label = name.replace("_", " ")
        if value is None and name in configuration.edited_set_up_fields:
            disagreements.append(f"{label} (left blank by an admin, not {stated_value})")
        elif value is None and name in SET_UP_FIELDS:
            disagreements.append(f"{label} (left blank, because its other runs do not state {stated_value})")
        elif value not in _BLANK_VALUES and _comparable_value(value) != _comparable_value(stated_value):
            disagreements.append(f"{label} ({value}, not {stated_value})")
    if not disagreements:
        return []
    return [
        f"The configuration {configuration.slug} keeps its {', '.join(disagreements)}. "
        "If that is wrong, edit it in the admin pages."
    ]


def _comparable_value(value: object) -> object:
    return names.comparable_name(value) if isinstance(value, str) else value
