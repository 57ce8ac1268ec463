"""Values that a result can hand out without being changed through them."""

from dataclasses import fields
from typing import Any, NoReturn, TypeVar, cast

import numpy as np

Value = TypeVar("Value")

_LIST_CHANGES = (
    *("__setitem__", "__delitem__", "__iadd__", "__imul__", "append", "clear", "extend"),
    *("insert", "pop", "remove", "reverse", "sort"),
)


def _refuse(self: object, *args: object, **kwargs: object) -> NoReturn:
    raise TypeError("this belongs to a result and is read-only; change its .copy() instead")


class FrozenDict(dict[Any, Any]):
    """A read-only dict. Unlike a `MappingProxyType`, it can be pickled and written as JSON."""

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return frozen, (dict(self),)


class FrozenList(list[Any]):
    """A read-only list."""

    def __reduce__(self) -> tuple[Any, ...]:
        return frozen, (list(self),)


for _name in _LIST_CHANGES:
    setattr(FrozenList, _name, _refuse)


def frozen(value: Value) -> Value:
    """A read-only copy of an array, or of a dict, list or tuple and the arrays in it."""
    item: Any = value
    kind: type = type(item)
    if isinstance(item, np.ndarray) and (item.flags.writeable or not item.flags.owndata):
        item = item.copy("K")
        item.flags.writeable = False
    elif kind is dict:
        item = FrozenDict(zip(item, map(frozen, item.values()), strict=True))
    elif kind is list:
        item = FrozenList(map(frozen, item))
    elif kind is tuple:
        item = tuple(map(frozen, item))
    return cast(Value, item)


class Frozen:
    """The base of a frozen dataclass whose fields are `frozen` too, also in a copy or a pickle."""

    def __post_init__(self) -> None:
        state = vars(self)
        for field in fields(self):  # type: ignore[arg-type]
            if field.name in state:
                state[field.name] = frozen(state[field.name])

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(frozen(state))
        self.__post_init__()
