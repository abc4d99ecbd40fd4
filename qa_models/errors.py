"""The error for a mistake that the user can put right."""


class InputError(ValueError):
    """A bad flag, file, text or run folder. The message names the cause, in one sentence or two."""
