"""Read what the operating system and the environment allow this process: cores, memory, threads after a fork."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator

_FORKED_WITHOUT_EXEC = 0x40  # PF_FORKNOEXEC in Linux's process flags
_FLAGS, _STACK_START = 6, 25  # fields of /proc/PID/stat, counted from the one after the name


def _read(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""


def _cgroup_folders(controller: str) -> Iterator[str]:
    """Yield the folders of this process's cgroup and its ancestors, under versions 2 and 1: each may set a limit."""
    lines = _read("/proc/self/mountinfo").replace(" ", "\0").replace("\\040", " ").splitlines()  # it escapes spaces
    mounts = [line.split("\0") for line in lines if "\0-\0cgroup" in line]
    for line in _read("/proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        for _, _, _, root, mount_point, *_, kind, _, options in mounts:
            serves = controller in options.split(",") if controllers else kind == "cgroup2"
            # A mount shows only the cgroups below its root, which in a container is often the container's own.
            if serves and f"{path}/".startswith(f"{root.rstrip('/')}/") and "/../" not in f"{path}/":
                below = path.removeprefix(root).split("/")
                yield from {"/".join([mount_point, *below[:depth]]).rstrip("/") for depth in range(len(below) + 1)}


def _limits(text: str) -> list[int]:
    """Return the numbers in `text`; "max" and -1 stand for no limit."""
    return [int(word) for word in text.split() if word.isdecimal()]


def environment_integer(name: str, minimum: int) -> int | None:
    text = os.environ.get(name, "").strip()
    if not text:
        return None
    if not text.isdecimal() or int(text) < minimum:
        raise ValueError(f"{name} must be an integer of at least {minimum}, not {text!r}")
    return int(text)


def usable_cores(allowed: int) -> int:
    """Return the least of `allowed`, the cgroup quota and OMP_NUM_THREADS."""
    counts = [allowed]
    for folder in _cgroup_folders("cpu"):
        text = " ".join(_read(f"{folder}/cpu.{name}") for name in ("max", "cfs_quota_us", "cfs_period_us"))
        if len(quota := _limits(text)) == 2:
            counts.append(math.ceil(quota[0] / quota[1]))
    counts += _limits(os.environ.get("OMP_NUM_THREADS", "").partition(",")[0])
    return min(count for count in counts if count > 0)


def usable_memory() -> int:
    """Return the least of physical memory, the cgroup limit and the address-space and data limits, in bytes."""
    import resource

    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for folder in _cgroup_folders("memory"):
        limits += _limits(_read(f"{folder}/memory.max") or _read(f"{folder}/memory.limit_in_bytes"))
    limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min(limit for limit in limits if limit > 0)


def worker_stack_bytes() -> int:
    """Return the stack size that the environment sets for OpenMP's threads, or 0."""
    for name in ("OMP_STACKSIZE", "GOMP_STACKSIZE"):
        if name in os.environ and (match := re.fullmatch(r"\s*\+?([0-9]+)\s*([bkmg]?)\s*", os.environ[name].lower())):
            return min(int(match[1]) << 10 * "bkmg".index(match[2] or "k"), 1 << 62)
    return 0


def may_have_inherited_team() -> bool:
    """Return whether this process is a fork of one that had loaded libgomp, or of one that cannot be examined."""
    parent = os.getppid()
    ours, theirs = (_read(f"/proc/{pid}/stat").rpartition(")")[2].split() for pid in ("self", parent))
    if not ours or not int(ours[_FLAGS]) & _FORKED_WITHOUT_EXEC:
        return False
    # An orphan's new parent says nothing of the old one. It is process 1, or its stack starts elsewhere.
    if parent == 1 or not theirs or theirs[_STACK_START] != ours[_STACK_START]:
        return True
    maps = _read(f"/proc/{parent}/maps")
    return not maps or any("libgomp" in line and line in maps for line in _read("/proc/self/maps").splitlines())
