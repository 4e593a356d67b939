"""The log has one JSON object a line, or plain text on a terminal. Secrets are taken out of both."""

import json
import logging
import os
import re
import sys
from datetime import UTC, datetime
from typing import Any

_PLACEHOLDER = "[hidden]"
_SECRET_VARIABLE_NAME = re.compile(r"SECRET|PASSWORD|TOKEN")
# Hiding a shorter value would also hide ordinary words and numbers.
_MIN_SECRET_LENGTH = 6
_SECRET_IN_TEXT = re.compile(
    # An address can hold a user and a password.
    r"(?<=://)[^/\s]+(?=@)"
    # A connection string or a query can hold a password.
    r"|(?<=password=)[^\s&]+"
    # An Authorization header holds a token.
    r"|(?:(?<=Token )|(?<=Bearer ))[\w.-]{20,}"
    # The address of an invitation is all that someone needs to take the account.
    r"|(?<=/invitations/)[\w/-]+"
    # The address of a shared draft is all that someone needs to see it.
    r"|(?:(?<=link:)|(?<=link%3A)|(?<=link%253A))[0-9a-f]{8,}"
    # A presigned URL holds a signature or a token.
    r"|(?:(?<=Signature=)|(?<=token=))[^\s&]+",
    re.IGNORECASE,
)


class Formatter(logging.Formatter):
    """Formats a record. The fields that are logged with `extra={"fields": {...}}` become keys of its JSON."""

    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")
        self._secrets = _secrets_in_environment()

    def format(self, record: logging.LogRecord) -> str:
        if sys.stderr.isatty():
            return self._without_secrets(super().format(record))
        return self._json_line(record)

    def _json_line(self, record: logging.LogRecord) -> str:
        fields: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            fields["exception"] = self.formatException(record.exc_info)
        for name, value in fields.items():
            if isinstance(value, str):
                fields[name] = self._without_secrets(value)
        return json.dumps(fields)

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, _PLACEHOLDER)
        return _SECRET_IN_TEXT.sub(_PLACEHOLDER, text)


def _secrets_in_environment() -> list[str]:
    """Returns the values of secret variables, longest first, so one that contains another is hidden whole."""
    values = {value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE_NAME.search(name)}
    secrets = [value for value in values if len(value) >= _MIN_SECRET_LENGTH]
    return sorted(secrets, key=len, reverse=True)
