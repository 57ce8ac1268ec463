"""Start a cluster or join one, for the command line."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import dask
from distributed import Client, LocalCluster

from graphcut._runtime.memory import total_memory
from graphcut._runtime.parallel import thread_count
from graphcut._runtime.progress import announce
from graphcut.distributed.waiting import WORKER_TIMEOUT
from graphcut.errors import GraphcutError

# No local worker waits in a queue: one that is not back by then will never be.
_LOCAL_WORKER_TIMEOUT = "30s"
_START_TIMEOUT = "120s"
_ENVIRON = "distributed.nanny.pre-spawn-environ"
# Dask has glibc map every array afresh, which is slow. From 4 MiB on it is cheap enough,
# since NumPy then asks for huge pages.
_MALLOC = {
    "MALLOC_TRIM_THRESHOLD_": 32 << 20,
    "MALLOC_MMAP_THRESHOLD_": 4 << 20,
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # its own keeps what a shuffle has freed
}
_WORKER_SETTINGS = {
    "distributed.worker.profile.enabled": False,
    "distributed.p2p.comm.buffer": "64 MiB",  # it cannot spill, and is 1 GiB by default
    "distributed.p2p.storage.buffer": "32 MiB",
}
# Ctrl-C in a terminal reaches the workers too. It is for the client to stop them.
_DEAF_TO_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Work on the scheduler at `address`, or for "local" on a worker process per core."""
    announce("starting workers" if address == "local" else "connecting")
    logging.disable(logging.ERROR)  # failures reach us as errors
    with ExitStack() as stack:
        stack.callback(logging.disable, logging.NOTSET)
        try:
            stack.enter_context(Client(_start_local(stack) if address == "local" else address))
        except GraphcutError:
            raise
        except (OSError, ValueError) as error:
            raise GraphcutError(
                f"found no Dask scheduler at {address} ({error}); start one, or pass --dask local"
            ) from None
        yield


def _start_local(stack: ExitStack) -> LocalCluster:
    patience = dask.config.get(WORKER_TIMEOUT, _LOCAL_WORKER_TIMEOUT)
    stack.enter_context(dask.config.set({WORKER_TIMEOUT: patience}))
    try:
        return stack.enter_context(local_cluster())
    except (OSError, RuntimeError) as error:
        raise GraphcutError(
            f"the Dask workers did not start ({error.__cause__ or error}); "
            "ask for fewer with --threads, or leave out --dask"
        ) from None


def local_cluster(workers: int | None = None, memory: str | None = None) -> LocalCluster:
    """Worker processes that share the memory evenly, and listen on the loopback interface only."""
    workers = workers or thread_count()
    with dask.config.set({_ENVIRON: dask.config.get(_ENVIRON) | _MALLOC}):
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory or total_memory() // workers,
            death_timeout=_START_TIMEOUT,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
            preload=[_DEAF_TO_CTRL_C],
            config=_WORKER_SETTINGS,
        )
