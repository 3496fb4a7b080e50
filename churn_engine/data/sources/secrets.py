"""Keeping a database's secrets out of the settings, which are stored with every run and every logged answer."""

import re
from urllib.parse import unquote_plus

SECRET_NAMES = (
    r"pwd|pass(?:word|wd|phrase|code)?\d?|secret|token|jwt|sig|credentials?(?:_base64|_info)?"
    r"|(?:api|access|account|private|secret)[_ ]?key"
)
# After the user's name, or as a parameter, also of a connection string that is itself a parameter.
SECRET = re.compile(rf"://[^/:?]*:(?!\d+/)[^@]+@|(?:{SECRET_NAMES})\s*=\s*[^\s&;]", re.IGNORECASE)
QUOTED_URL = re.compile(rb"""(["'])[\w+]+://(?:\\.|(?!\1).)*\1""")


def holds_secret(url: str) -> bool:
    return bool(SECRET.search(unquote_plus(url)))


def without_secrets(settings_file: bytes) -> bytes:
    """The file with a stand-in for each URL that holds a secret."""

    def safe(url: re.Match[bytes]) -> bytes:
        return b'"https://withheld"' if holds_secret(url[0].decode(errors="replace")) else url[0]

    return QUOTED_URL.sub(safe, settings_file)
