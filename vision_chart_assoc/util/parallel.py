"""Spreading work over the cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, TypeVar

import cv2
from tqdm import tqdm

T = TypeVar("T")


def in_parallel(work: Callable[..., T], jobs: Sequence[tuple[Any, ...]], title: str) -> list[T]:
    if len(jobs) < 2:
        return [work(*job) for job in jobs]
    # Forking would copy torch's and OpenCV's thread pools in a locked state.
    with ProcessPoolExecutor(mp_context=get_context("spawn"), initializer=_use_one_thread) as pool:
        return list(tqdm(pool.map(work, *zip(*jobs, strict=True)), title, len(jobs), disable=None))


def _use_one_thread() -> None:
    cv2.setNumThreads(1)
