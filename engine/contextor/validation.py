"""Say in one line what is wrong with a configuration."""

from pydantic import ValidationError


def describe(error: ValidationError) -> str:
    problems = []
    for problem in error.errors():
        where = ".".join(map(str, problem["loc"]))
        value = "" if isinstance(problem["input"], dict) else f" = {problem['input']!r}"
        problems.append(f"{where}{value}: {problem['msg']}")
    return "; ".join(problems)
