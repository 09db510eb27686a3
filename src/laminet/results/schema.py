"""The saved schema: a record is its `KIND` and its fields by name, and no class is named.

A field that is added with a default is saved at once, and older files open with that default.
"""

import dataclasses
import types
import typing
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

Record = TypeVar("Record")

# The metadata of a field that stays in memory, as in `field(default=None, metadata=UNSAVED)`.
UNSAVED = {"saved": False}


class UnknownFieldError(Exception):
    """The file has a field that this release does not."""


def saved_fields(value: Any) -> Any:
    """The value, with every record in it as a dictionary of its saved fields."""
    if dataclasses.is_dataclass(value):
        names = [each.name for each in dataclasses.fields(value) if each.metadata != UNSAVED]
        return {name: saved_fields(getattr(value, name)) for name in names}
    if type(value) is dict:
        return {key: saved_fields(each) for key, each in value.items()}
    return tuple(map(saved_fields, value)) if type(value) is tuple else value


def from_fields(kind: type[Record], fields: Mapping[str, Any]) -> Record:
    """The inverse of `saved_fields`. Annotations, and never the file, say what is built."""
    annotations = _annotations(kind)
    if unknown := sorted(fields.keys() - annotations.keys()):
        raise UnknownFieldError(unknown[0])
    return kind(**{name: _built(annotations[name], value) for name, value in fields.items()})


_annotations: Callable[[type], dict[str, Any]] = cache(typing.get_type_hints)


def _built(annotation: Any, value: Any) -> Any:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if value is None:
        return None
    if isinstance(annotation, type) and dataclasses.is_dataclass(annotation):
        return from_fields(annotation, value)
    if origin in (types.UnionType, typing.Union):
        return _built(arguments[0], value)
    if origin is dict:
        return {key: _built(arguments[1], each) for key, each in value.items()}
    if origin is tuple:
        return tuple(_built(arguments[0], each) for each in value)
    return value
