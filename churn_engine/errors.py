"""Errors, named for who must act."""


class UserError(Exception):
    """A mistake that the user can mend. The message is one line: the cause, then the remedy."""


class Unsupported(UserError):
    """The data cannot support a model or a question. The message says what it would need."""
