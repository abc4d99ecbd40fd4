"""The error for a mistake that the user can put right."""


class InputError(ValueError):
    """A bad flag, file, text or run folder. The message names the cause, in one sentence or two."""


def root_cause(error: BaseException) -> str:
    """Returns what the innermost error says. HTTP clients wrap it in several vaguer ones."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
