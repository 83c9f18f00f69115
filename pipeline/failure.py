"""Exceptions as one line that names the cause and the place."""

from pydantic import ValidationError


def one_line(error: BaseException) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        # The other parts of a location name the branches of a union.
        place = ".".join(p for p in map(str, first["loc"]) if p.isidentifier() and p != "float")
        if first["type"] == "value_error":
            return f"{place}: {first['ctx']['error']}".removeprefix(": ")
        if first["type"] == "extra_forbidden":
            return f"{place}: there is no such setting"
        return f"{place}={first['input']}: {first['msg'].replace('Input should', 'should')}"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).split()) or type(error).__name__
