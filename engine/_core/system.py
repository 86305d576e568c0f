"""What the operating system and the environment allow this process: cores, memory, threads after a fork."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Iterator

_CGROUP_ROOT = "/sys/fs/cgroup"
_FORKED_WITHOUT_EXEC = 0x40  # PF_FORKNOEXEC in Linux's process flags


def _words(path: str) -> list[str]:
    try:
        with open(path, "rb") as file:
            return file.read().decode("ascii", "replace").split()
    except OSError:
        return []


def _cgroup_folders(controller: str) -> Iterator[str]:
    """This process's cgroup and its ancestors, under version 2 and version 1: each may set a limit."""
    for line in _words("/proc/self/cgroup"):
        _, _, rest = line.partition(":")
        controllers, _, path = rest.partition(":")
        if controllers and controller not in controllers.split(","):
            continue
        parts = [part for part in path.split("/") if part]
        for depth in range(len(parts) + 1):
            yield os.path.join(_CGROUP_ROOT, controllers, *parts[:depth])


def _limits(words: list[str]) -> list[int]:
    """The words that are numbers; "max" and -1 stand for no limit."""
    return [int(word) for word in words if word.isdigit()]


def environment_integer(name: str, minimum: int) -> int | None:
    text = os.environ.get(name, "").strip()
    if not text:
        return None
    if not text.isdecimal() or int(text) < minimum:
        raise ValueError(f"{name} must be an integer of at least {minimum}, not {text!r}")
    return int(text)


def usable_cores(allowed: int) -> int:
    """The least of `allowed`, the cgroup quota and OMP_NUM_THREADS."""
    counts = [allowed]
    for folder in _cgroup_folders("cpu"):
        words = _words(f"{folder}/cpu.max") or _words(f"{folder}/cpu.cfs_quota_us") + _words(
            f"{folder}/cpu.cfs_period_us"
        )
        if len(quota := _limits(words)) == 2:
            counts.append(math.ceil(quota[0] / quota[1]))
    counts += _limits([os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()])
    return min(count for count in counts if count > 0)


def usable_memory() -> int:
    """The least of physical memory, the cgroup limit and the address-space and data limits, in bytes."""
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for folder in _cgroup_folders("memory"):
        limits += _limits(_words(f"{folder}/memory.max") or _words(f"{folder}/memory.limit_in_bytes"))
    limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min(limit for limit in limits if limit > 0)


def was_forked() -> bool:
    """Whether this process is a fork that has not run a new program since."""
    if sys.platform != "linux":
        return False
    fields = " ".join(_words("/proc/self/stat")).rpartition(")")[2].split()
    return len(fields) > 6 and bool(int(fields[6]) & _FORKED_WITHOUT_EXEC)
