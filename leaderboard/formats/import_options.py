"""What an admin says about an import, beyond what its files say."""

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
# No option can make simulated results pass for real ones.
_MANIFEST_NAMES = tuple(
    manifest_field.name for manifest_field in fields(Manifest) if manifest_field.name != "simulated"
)
_BLANK = (None, "")


@dataclass(frozen=True)
class ImportOptions:
    """These are stored as JSON with uploads, evaluations and jobs, so the fields keep their names."""

    id: str = ""
    configuration: str = ""
    board: str = ""
    replace: bool = False
    # One of STRIKE_CHOICES. If it is blank, an export's strikes are made only where no other run changes.
    strikes: str = ""
    # Each value here that is not blank takes the place of the manifest's.
    details: Manifest = field(default_factory=Manifest)
    # The names of the manifest's values that the admin has emptied.
    cleared: tuple[str, ...] = ()

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Picks the options out of a command's arguments or a request. Blank values are ignored."""
        return cls().edited({name: value for name, value in values.items() if value not in _BLANK})

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> Self:
        return msgspec.convert(document, cls)

    def to_json(self) -> dict[str, Any]:
        document: dict[str, Any] = msgspec.to_builtins(self)
        return document

    def edited(self, values: Mapping[str, Any]) -> Self:
        """Returns a copy with these values set. A blank value also empties the manifest's own."""
        options = {name: _cleaned(name, values[name]) for name in _OPTION_NAMES if name in values}
        details = {name: _cleaned(name, values[name]) for name in _MANIFEST_NAMES if name in values}
        cleared = {name for name in self.cleared if name not in details}
        cleared.update(name for name, value in details.items() if value in _BLANK)
        if options.get("id") == "":
            cleared.add("submission_id")
        return replace(
            self, **options, details=replace(self.details, **details), cleared=tuple(sorted(cleared))
        )

    def applied_to(self, manifest: Manifest) -> Manifest:
        """Returns the manifest with the admin's values in place of its own."""
        overrides = {
            name: value
            for name, value in vars(self.details).items()
            if value not in _BLANK or name in self.cleared
        }
        return replace(manifest, **overrides)


def _cleaned(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = one_line(value)
    if len(text) > MAX_LENGTH:
        label = name.replace("_", " ")
        raise LeaderboardError(f"The {label} is over {MAX_LENGTH} characters long.", field=name)
    return text
