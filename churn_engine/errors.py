"""Errors, named for who must act."""

from pydantic import ValidationError


class UserError(Exception):
    """A mistake that the user can mend. The message is one line: the cause, then the remedy."""


class Unsupported(UserError):
    """The data cannot support a model or a question. The message says what it would need."""


class TryAgain(UserError):
    """Something outside is busy or out of reach, so the same command may work later."""


def problems(error: ValidationError) -> str:
    """What is wrong with a value, in one line."""
    return "; ".join(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors()) + "."
