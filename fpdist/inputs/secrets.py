"""Keep passwords in options and URLs out of logs, messages and run.json."""

import re
from collections.abc import Mapping
from typing import Any

HIDDEN = "***"

_SECRET_NAME = (
    r"pass(?:word|wd|phrase)|pwd|secret|token|credential|authorization|signature|jaas"
    r"|(?:access|account|api|private|encryption)[._-]?key|(?<![a-z])(?:sig|sas|pass|key$)(?![a-z])"
)
_IN_TEXT = [
    # scheme://user:SECRET@host, where the secret may itself hold an @ or a slash
    r"(://[^\s/:@]*:)(?!\d+[/;?])\S+(?=@)",
    # Oracle's user/SECRET@host
    r"(jdbc:oracle:\w+:[^\s/@]+/)\S+(?=@)",
    # name=SECRET in a query string, a connection string or a command line
    rf"""((?:{_SECRET_NAME})[\w.-]*=)(?:\{{[^}}]*\}}|"[^"]*"|'[^']*'|[^\s&;'"]+)""",
]


def redact(text: str, options: Mapping[str, Any] | None = None) -> str:
    """The text without the passwords that its form gives away, nor those among the options."""
    known = [str(value) for name, value in (options or {}).items() if _is_secret(name)]
    for secret in sorted(filter(None, known), key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", HIDDEN, text)
    for pattern in _IN_TEXT:
        text = re.sub(pattern, rf"\g<1>{HIDDEN}", text, flags=re.IGNORECASE)
    return text


def redact_options(options: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: HIDDEN if _is_secret(name) else redact(str(value), options)
        for name, value in options.items()
    }


def _is_secret(name: str) -> bool:
    return re.search(_SECRET_NAME, name, re.IGNORECASE) is not None
