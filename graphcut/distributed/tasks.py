"""Hand work to the cluster. Scheduling, shuffling and retries are Dask's."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, TypeAlias
from uuid import uuid4

import dask
import dask.dataframe as dd
import pandas as pd
from dask.utils import funcname
from distributed import Client, KilledWorker, get_client
from distributed.client import ClosedClientError
from distributed.scheduler import NoWorkerError

from graphcut._runtime.parallel import limit_threads
from graphcut.distributed.waiting import gather
from graphcut.errors import GraphcutError

# A value that the cluster holds, or can compute.
Remote: TypeAlias = Any
# A function and its arguments.
Call: TypeAlias = tuple[Any, ...]

_SETTINGS = {
    "dataframe.convert-string": False,  # parcels are bytes, and no text
    "distributed.admin.large-graph-warning-threshold": "1 TB",  # labels travel with their tasks
}


def task(function: Callable[..., Any], *arguments: Any) -> Remote:
    """A call for a worker to make, once something needs its result."""
    return dask.delayed(_in_one_thread)(function, *arguments, dask_key_name=_key(function))


def shared(value: object) -> Remote:
    """A value that travels once to each worker that needs it.

    Unlike scattered data it stays with the scheduler too, and so outlives any worker.
    """
    return dask.delayed(value, traverse=False)


def keep(values: Sequence[Remote]) -> list[Remote]:
    """Start computing these, and leave them on the workers."""
    with _client() as client:
        return list(client.persist(list(values)))


def fetch(values: Sequence[Remote]) -> list[Any]:
    """Compute these, and bring them to the client."""
    with _client() as client:
        return gather(client, client.compute(list(values)))


def fold(combine: Callable[[list[Any]], Any], values: Sequence[Remote], width: int = 2) -> Any:
    """Combine many large values into one, `width` at a time. The client makes the last step."""
    while len(values) > width:
        values = [task(combine, values[at : at + width]) for at in range(0, len(values), width)]
    return combine(fetch(values))


def shuffle(senders: Sequence[Call], receivers: Sequence[Call]) -> list[Remote]:
    """Each sender returns a parcel for each receiver, whose first argument lists those for it.

    A parcel of arrays is one row of a data frame, so pandas never handles single edges.
    """
    frames = [task(_send, number, *sender) for number, sender in enumerate(senders)]
    divisions = [*range(len(receivers)), len(receivers) - 1]
    with _client():
        posted = dd.from_delayed(frames, meta=_send(0, list, [None])[:0], verify_meta=False)
        delivered = posted.set_index("receiver", divisions=divisions).to_delayed()
    return [task(_receive, frame, *call) for frame, call in zip(delivered, receivers, strict=True)]


def _send(sender: int, function: Callable[..., list[Any]], *arguments: Any) -> pd.DataFrame:
    packed = pd.Series([pickle.dumps(parcel, 5) for parcel in function(*arguments)], dtype=object)
    return pd.DataFrame({"receiver": range(len(packed)), "sender": sender, "parcel": packed})


def _receive(frame: pd.DataFrame, function: Callable[..., Any], *arguments: Any) -> Any:
    return function(list(map(pickle.loads, frame.sort_values("sender")["parcel"])), *arguments)


def _key(function: Callable[..., Any]) -> str:
    return f"{funcname(function).strip('_')}-{uuid4().hex}"


def _in_one_thread(function: Callable[..., Any], *arguments: Any) -> Any:
    with limit_threads(1):  # Dask gives each core a task of its own
        return function(*arguments)


@contextmanager
def _client() -> Iterator[Client]:
    """The current client, with the ways in which a cluster fails turned into messages."""
    try:
        client = get_client()
    except ValueError:
        raise GraphcutError(
            "a graph on Dask needs a running client; start one with dask.distributed.Client()"
        ) from None
    try:
        with dask.config.set(_SETTINGS):
            yield client
    except KilledWorker:
        raise GraphcutError(
            "one task ended several Dask workers in a row, most likely for lack of memory; "
            "give each worker more, or split the input into smaller shards"
        ) from None
    except (CancelledError, ClosedClientError, NoWorkerError, OSError) as error:
        is_up = client.status == "running"
        cause = f"Dask failed ({error})" if is_up else "lost the Dask scheduler"
        raise GraphcutError(f"{cause}; check the cluster and run again") from None
