"""What a user has said about how to read a network."""

import shlex
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from laminet.errors import LaminetError, check_choice
from laminet.network.unobserved import ABSENT

# Options by the kinds of input that use them.
EDGE_OPTIONS = ("layer_column", "weight_column", "where", "time_column", "time_bin", "date_format")
TABLE_OPTIONS = (*EDGE_OPTIONS, "from_column", "to_column")
CELL_OPTIONS = ("header", "decimal")
TEXT_OPTIONS = ("separator", "encoding")


@dataclass(frozen=True)
class Options:
    """The keywords of `laminet.read` that say how to understand a file. `None` is "find out"."""

    layer_column: Hashable | Sequence[Hashable] | None = None
    from_column: Hashable | None = None
    to_column: Hashable | None = None
    weight_column: Hashable | Sequence[Hashable] | None = None
    where: Any = None
    time_column: Hashable | None = None
    time_bin: float | str | None = None
    date_format: str | None = None
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    layer_axis: int | None = None
    variables: str | Sequence[str] | None = None
    absent: str = "isolated"

    def __post_init__(self) -> None:
        check_choice(self.absent, "absent", ABSENT)
        if self.decimal is not None:
            check_choice(self.decimal, "decimal", (".", ","))
        if self.layer_axis not in (None, 0, 2, -1):
            raise LaminetError(f"layer_axis is {self.layer_axis!r}, but must be 0 or 2.")
        if self.time_bin is None and (self.time_column is not None or self.date_format):
            raise LaminetError(f"Give {option('time_bin')}, such as 20min, to bin times.")

    @property
    def names_layers(self) -> bool:
        """Whether a column was chosen to name the layers."""
        is_given = self.layer_column is not None and self.layer_column is not False
        return is_given or self.time_bin is not None

    def allow(self, kind: str, *names: str) -> None:
        """Refuse any option but `names`, since it would do nothing for this kind of input."""
        for field in fields(self):
            if field.name not in (*names, "absent") and getattr(self, field.name) is not None:
                raise LaminetError(f"{option(field.name)} does not apply to {kind}.")


def option(keyword: str) -> str:
    """A keyword for a message, as Python and the command spell it."""
    return f"{keyword} (--{keyword.replace('_', '-')})"


def spelled(**keywords: Any) -> str:
    """Keywords with their values, ready to be pasted into Python or after the command."""
    flags = [
        f"--{name.replace('_', '-')} {shlex.quote('none' if own is False else str(own))}"
        for name, value in keywords.items()
        for own in (value if isinstance(value, list) else [value])
    ]
    python = ", ".join(f"{name}={value!r}" for name, value in keywords.items())
    return f"{python} ({' '.join(flags)})".replace("\n", "\\n")
