"""Wait for results for as long as a worker may yet deliver them. Dask alone would wait for ever."""

import asyncio
from contextvars import Context, copy_context
from time import monotonic
from typing import Any

import dask
from dask.utils import parse_timedelta
from distributed import Client, Future

from graphcut._runtime.progress import announce
from graphcut.errors import GraphcutError

WORKER_TIMEOUT = "graphcut.worker-timeout"
_DEFAULT_TIMEOUT = "5 minutes"  # an adaptive cluster may have to start a machine first
_POLL_SECONDS = 1.0


def gather(client: Client, futures: list[Future]) -> list[Any]:
    """As `client.gather`, but an error once no worker has been able to work for too long."""
    setting = dask.config.get(WORKER_TIMEOUT, _DEFAULT_TIMEOUT)
    try:
        patience = float(parse_timedelta(setting))
    except (KeyError, IndexError, TypeError, ValueError):
        raise GraphcutError(f"{WORKER_TIMEOUT} is {setting!r}; give a time such as 10m") from None
    return list(client.sync(_gather, client, futures, patience, copy_context()))


async def _gather(client: Client, futures: list[Future], patience: float, caller: Context) -> Any:
    results = asyncio.ensure_future(client.gather(futures, asynchronous=True))
    deadline = monotonic() + patience
    while not (await asyncio.wait([results], timeout=_POLL_SECONDS))[0]:
        if (hindrance := await _hindrance(client, patience)) is None:
            deadline = monotonic() + patience
        elif monotonic() < deadline:
            caller.run(announce, "waiting for a Dask worker")
        elif not results.done():
            results.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
            for future in futures:  # which ends the gathering, with an error that nobody needs
                future.release()
            raise GraphcutError(
                f"for {patience:g} s {hindrance}, or wait longer with the Dask setting "
                f"{WORKER_TIMEOUT} (DASK_GRAPHCUT__WORKER_TIMEOUT=1h)"
            )
    return results.result()


async def _hindrance(client: Client, patience: float) -> str | None:
    """Why nothing can be computed now, and the remedy."""
    try:
        asking = client.scheduler.identity(n_workers=-1)
        workers = (await asyncio.wait_for(asking, max(patience, _POLL_SECONDS)))["workers"].values()
    except (OSError, AttributeError):  # the client drops its `scheduler` with the connection
        return "the Dask scheduler has not answered; check the cluster"
    if not workers:
        return "the Dask cluster has had no worker; check why, and run again"
    for worker in workers:
        if worker["status"] != "paused" or worker["metrics"]["task_counts"].get("executing"):
            return None
    return "every Dask worker has paused for lack of memory; give each more"
