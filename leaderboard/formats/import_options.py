from dataclasses import dataclass, field, fields, replace
from typing import Any

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import MAX_LENGTH, one_line
from leaderboard.formats.manifest import Manifest

STRIKE_CHOICES = ("apply", "ignore")

_OWN = ("id", "configuration", "board", "replace", "strikes")
_DETAILS = tuple(each.name for each in fields(Manifest) if each.name != "simulated")


@dataclass(frozen=True)
class ImportOptions:
    """What an admin says about an import, beyond its files."""

    id: str = ""
    configuration: str = ""
    board: str = ""
    replace: bool = False
    # What to do with the strikes that an export carries. Blank makes them only where no other run changes.
    strikes: str = ""
    # What is not blank here takes the place of the manifest's value.
    details: Manifest = field(default_factory=Manifest)
    # The manifest's values that the admin has emptied.
    cleared: tuple[str, ...] = ()

    @classmethod
    def of(cls, values: dict[str, Any]) -> "ImportOptions":
        """From a command's options or a request. Blanks and other keys are left out."""
        return cls().edited({key: value for key, value in values.items() if value not in (None, "")})

    def edited(self, values: dict[str, Any]) -> "ImportOptions":
        own = {key: _clean(key, values[key]) for key in _OWN if key in values}
        details = {key: _clean(key, values[key]) for key in _DETAILS if key in values}
        emptied = {key for key, value in details.items() if value in (None, "")}
        emptied |= {"submission_id"} if own.get("id") == "" else set()
        cleared = tuple(sorted(emptied.union(key for key in self.cleared if key not in details)))
        return replace(self, **own, details=replace(self.details, **details), cleared=cleared)

    def applied_to(self, manifest: Manifest) -> Manifest:
        said = {
            key: value
            for key, value in vars(self.details).items()
            if value not in (None, "") or key in self.cleared
        }
        return replace(manifest, **said)


def _clean(key: str, value: Any) -> Any:
    if isinstance(value, str) and len(value := one_line(value)) > MAX_LENGTH:
        raise LeaderboardError(f"The {key.replace('_', ' ')} is over {MAX_LENGTH} characters long.")
    return value
