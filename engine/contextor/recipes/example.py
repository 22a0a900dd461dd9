"""One training example, in the form that the editor gives it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Example:
    above: str  # The file up to the comment's `#`, the comment's indentation included.
    comment: str
    code: str  # Not indented, and without imports.
