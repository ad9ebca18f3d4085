"""Runs a scan in this process or, for a large input, on every core. The output is the same either way."""

import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from oracle_pipeline.adapters.files.joining import Waiting
from oracle_pipeline.adapters.files.reading import Batch, Refusal
from oracle_pipeline.model.errors import OracleError
from oracle_pipeline.workflows.scan.inputs import Inputs, read, size_of
from oracle_pipeline.workflows.scan.scanner import Output, Scanner

if TYPE_CHECKING:
    from concurrent.futures import Future

BYTES_PER_WORKER = 3 << 20  # with less, starting a process takes longer than it saves
MAX_WORKERS = 8  # more would wait for the one process that reads

_TASK_BYTES = 1 << 19
_RECORDS_AT_ONCE = 32

Task = list[Path | Batch | Refusal]

_scanner: Scanner  # set in each worker


def outputs_of(inputs: Inputs, scanner: Scanner) -> Iterator[Output]:
    """In the order of the input; then what had to be joined; then verdicts whose call was not in it."""
    workers = min(_usable_cores(), inputs.size() // BYTES_PER_WORKER, MAX_WORKERS)
    rows_left, scores_left = set(scanner.rows), set(scanner.scores)
    outputs = _in_workers(inputs, scanner, workers) if workers > 1 else _in_this_process(inputs, scanner)
    for output in _then_joined(outputs, scanner):
        rows_left -= output.had_rows
        scores_left -= output.had_scores
        yield output
    yield from map(scanner.scan_rows_of, sorted(rows_left | scores_left))


def _then_joined(outputs: Iterable[Output], scanner: Scanner) -> Iterator[Output]:
    waiting = Waiting()
    for output in outputs:
        waiting.merge(output.waiting)
        yield output
    yield from (scanner.scan([record]) for record in waiting.records(scanner.defaults))


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_this_process(inputs: Inputs, scanner: Scanner) -> Iterator[Output]:
    records = inputs.records()
    for first in records:
        yield scanner.scan_parts(chain([first], islice(records, _RECORDS_AT_ONCE - 1)))


def _in_workers(inputs: Inputs, scanner: Scanner, workers: int) -> Iterator[Output]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor  # slow to load

    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(scanner,))
    under_way: deque[Future[Output]] = deque()
    try:
        pool.submit(int)  # starts the workers now, before this process has read a large file
        for task in _tasks(inputs.pieces()):
            under_way.append(pool.submit(_scan_task, task))
            if len(under_way) > 4 * workers:  # read no further ahead, so that memory stays flat
                yield under_way.popleft().result()
        while under_way:
            yield under_way.popleft().result()
    except BrokenProcessPool:
        raise OracleError(
            "a scan worker was ended, perhaps for lack of memory: the output is incomplete"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _tasks(pieces: Iterable[Path | Batch | Refusal]) -> Iterator[Task]:
    """Small files travel together."""
    task: Task = []
    size = 0
    for piece in pieces:
        task.append(piece)
        size += size_of(piece)
        if size >= _TASK_BYTES:
            yield task
            task, size = [], 0
    if task:
        yield task


def _start_worker(scanner: Scanner) -> None:
    global _scanner
    _scanner = scanner
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and ends the pool
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed cannot end its workers, which would wait for it for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _scan_task(task: Task) -> Output:
    return _scanner.scan_parts(record for piece in task for record in read(piece, _scanner.defaults))
