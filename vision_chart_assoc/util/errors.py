"""The one exception that users are meant to read."""


class InputError(Exception):
    """Something that the user supplied is wrong. The message names the cause, and the cure where there is one."""


def explain(error: InputError | OSError) -> str:
    """One plain line."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)
