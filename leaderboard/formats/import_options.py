"""Defines the options that an admin can give for an import."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import msgspec

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import MAX_LENGTH, one_line
from leaderboard.formats.manifest import Manifest

APPLY_STRIKES = "apply"
IGNORE_STRIKES = "ignore"
STRIKE_CHOICES = (APPLY_STRIKES, IGNORE_STRIKES)

_OPTION_NAMES = ("id", "configuration", "board", "replace", "strikes")
# An admin cannot override these fields of a manifest. `simulated` is fixed so that simulated results cannot
# pass for real ones. `sibling_hashes`, which identifies the run's other rollouts in the same imported table,
# is fixed because the site works it out from that table.
_FIXED_FIELD_NAMES = ("simulated", "sibling_hashes")
_MANIFEST_FIELD_NAMES = tuple(
    manifest_field.name
    for manifest_field in fields(Manifest)
    if manifest_field.name not in _FIXED_FIELD_NAMES
)
_BLANK_VALUES = (None, "", ())


@dataclass(frozen=True)
class ImportOptions:
    """An admin's choices for one import, which take precedence over what the files say.

    They are stored as JSON with uploads, evaluations and jobs, so the fields cannot be renamed.
    """

    # `id` is the run's id, and `configuration` and `board` are slugs.
    id: str = ""
    configuration: str = ""
    board: str = ""
    # `replace` allows the import to become the new revision of a run that already has the id.
    replace: bool = False
    # `strikes` is one of STRIKE_CHOICES, and says what to do with the strikes in corrections.json.
    # If it is blank, they are applied only where that changes no other run.
    strikes: str = ""
    # Each field of `details` that is not blank overrides the same field of the run's manifest.
    details: Manifest = field(default_factory=Manifest)
    # `cleared` names the manifest's fields that the admin has emptied.
    cleared: tuple[str, ...] = ()

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Picks the options out of a command's arguments or a request. Blank values are ignored."""
        return cls().edited(
            {field_name: value for field_name, value in values.items() if value not in _BLANK_VALUES}
        )

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> Self:
        return msgspec.convert(document, cls)

    def to_json(self) -> dict[str, Any]:
        document: dict[str, Any] = msgspec.to_builtins(self)
        return document

    def edited(self, values: Mapping[str, Any]) -> Self:
        """Returns a copy with these values set. A blank value for a manifest field clears that field."""
        options = {
            field_name: _cleaned(field_name, values[field_name])
            for field_name in _OPTION_NAMES
            if field_name in values
        }
        details = {
            field_name: _cleaned(field_name, values[field_name])
            for field_name in _MANIFEST_FIELD_NAMES
            if field_name in values
        }
        cleared = {field_name for field_name in self.cleared if field_name not in details}
        cleared.update(field_name for field_name, value in details.items() if value in _BLANK_VALUES)
        # An emptied id must not fall back to the id that the manifest states.
        if options.get("id") == "":
            cleared.add("submission_id")
        return replace(
            self, **options, details=replace(self.details, **details), cleared=tuple(sorted(cleared))
        )

    def applied_to(self, manifest: Manifest) -> Manifest:
        """Returns the manifest with the admin's values in place of its own."""
        overrides = {
            field_name: value
            for field_name, value in vars(self.details).items()
            if value not in _BLANK_VALUES or field_name in self.cleared
        }
        return replace(manifest, **overrides)


def _cleaned(field_name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = one_line(value)
    if len(text) > MAX_LENGTH:
        label = field_name.replace("_", " ")
        raise LeaderboardError(f"The {label} is over {MAX_LENGTH} characters long.", field=field_name)
    return text
