"""Reads settings from environment variables. An error names the variable and says what is expected."""

import os
import re
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from urllib.parse import urlsplit

import humanfriendly
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

_MIN_SECRET_KEY_LENGTH = 32
_GENERATED_SECRET_KEY_BYTES = 50
# These bound what `hours` accepts, which is the time between syncs of the registry. The minimum keeps a typo
# from making the site sync without a pause.
_MIN_HOURS = 0.1
_MAX_HOURS = 365 * 24
# The host is a name, an IPv4 address, or an IPv6 address in brackets. A port may follow, but no path.
_ORIGIN = re.compile(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d+)?", re.IGNORECASE)
_TRAILING_PORT = re.compile(r":\d+$")


def text(name: str, default: str = "") -> str:
    """Returns the variable's value, or the default if the variable is blank or not set."""
    return os.environ.get(name, "").strip() or default


def size(name: str, default: int, *, minimum: int = 1) -> int:
    """Reads bytes or a large count, which may have a unit. Units are binary: 1K, 1KB and 1KiB are 1,024."""
    value = text(name, str(default))
    expected = "a number such as 4096 or 512M"
    try:
        number = humanfriendly.parse_size(value, binary=True)
    except humanfriendly.InvalidSize:
        raise _invalid_value_error(name, value, expected) from None
    if number < minimum:
        raise _invalid_value_error(name, value, expected)
    return number


def whole_number(name: str, default: int, *, minimum: int = 1) -> int:
    """Reads seconds or a small count. It takes no unit, because `2m` could be minutes or millions."""
    value = text(name, str(default))
    expected = f"a whole number, {minimum} or more, without a unit"
    try:
        number = int(value)
    except ValueError:
        raise _invalid_value_error(name, value, expected) from None
    if number < minimum:
        raise _invalid_value_error(name, value, expected)
    return number


def hours(name: str) -> float | None:
    """Reads an interval in hours. It returns None, meaning never, if the variable is not set."""
    value = text(name)
    if not value:
        return None
    expected = f"a number of hours from {_MIN_HOURS} to {_MAX_HOURS}, without a unit. Unset it for never"
    try:
        number = float(value)
    except ValueError:
        raise _invalid_value_error(name, value, expected) from None
    if not _MIN_HOURS <= number <= _MAX_HOURS:
        raise _invalid_value_error(name, value, expected)
    return number


def percent(name: str, default: float) -> float:
    """Reads a number from 0 to under 100, with or without a percent sign."""
    value = text(name, str(default))
    expected = "a percentage such as 1 or 0.5"
    try:
        number = float(value.removesuffix("%"))
    except ValueError:
        raise _invalid_value_error(name, value, expected) from None
    if not 0 <= number < 100:
        raise _invalid_value_error(name, value, expected)
    return number


def choice(name: str, default: str, *, choices: tuple[str, ...]) -> str:
    """Reads one of the choices in any letter case, and returns it in lower case."""
    value = text(name, default)
    if value.lower() not in choices:
        raise _invalid_value_error(name, value, expected=" or ".join(choices))
    return value.lower()


def public_url() -> str:
    """Returns LEADERBOARD_URL in lower case and without a final slash, or "" if it is not set."""
    url = text("LEADERBOARD_URL").rstrip("/")
    if url and not _ORIGIN.fullmatch(url):
        raise _invalid_value_error(
            "LEADERBOARD_URL", url, expected="an address without a path, such as https://example.org"
        )
    return url.lower()


def host_of(url: str) -> str:
    """Returns the host as ALLOWED_HOSTS needs it: without the port, but with an IPv6 address's brackets."""
    return _TRAILING_PORT.sub("", urlsplit(url).netloc)


def home() -> Path:
    """Returns the site's home folder, and creates it if need be."""
    default = user_data_path("programbench-leaderboard", appauthor=False)
    folder = Path(text("LEADERBOARD_HOME", str(default))).expanduser().absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "tmp").mkdir(exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"LEADERBOARD_HOME, {folder}, is not usable: {error.strerror}.") from None
    return folder


def secret_key(home_folder: Path) -> str:
    """Returns LEADERBOARD_SECRET_KEY, or else a key that is generated once and kept in the home folder."""
    configured_key = text("LEADERBOARD_SECRET_KEY")
    if configured_key:
        if len(configured_key) < _MIN_SECRET_KEY_LENGTH:
            raise ImproperlyConfigured(
                f"LEADERBOARD_SECRET_KEY should have {_MIN_SECRET_KEY_LENGTH} random characters or more."
            )
        return configured_key
    path = home_folder / "secret-key"
    try:
        if not path.exists():
            _write_unless_exists(path, secrets.token_urlsafe(_GENERATED_SECRET_KEY_BYTES))
        return path.read_text("utf-8").strip()
    except OSError as error:
        raise ImproperlyConfigured(f"The secret key, {path}, is not usable: {error.strerror}.") from None


def _write_unless_exists(path: Path, content: str) -> None:
    """Writes a file that only its owner can read. If several processes try at once, the first wins."""
    with NamedTemporaryFile("w", encoding="utf-8", dir=path.parent) as file:
        file.write(content)
        file.flush()
        try:
            # Linking creates `path` with its whole content at once, so no process can read it half written.
            # Unlike renaming, it fails if another process has created `path` first.
            os.link(file.name, path)
        except FileExistsError:
            pass
        except OSError:
            # This file system has no hard links.
            with suppress(FileExistsError):
                path.touch(mode=0o600, exist_ok=False)
                path.write_text(content, "utf-8")


def _invalid_value_error(name: str, value: str, expected: str) -> ImproperlyConfigured:
    return ImproperlyConfigured(f"{name} is {value!r}, but should be {expected}.")
