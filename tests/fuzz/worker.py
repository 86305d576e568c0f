"""Makes the calls, in a process that may die. Each is announced first, so that the last line names the culprit."""

import faulthandler
import json
import os
import resource
import signal
import sys
import warnings
import zlib

import numpy as np

import engine
from tests.calls import arrays_in, each_array
from tests.conftest import SANITIZED
from tests.fuzz import mutations, seeds
from tests.fuzz.guards import guarded

HANG_SECONDS = int(os.environ.get("ENGINE_FUZZ_SECONDS", 60))
MEMORY_BYTES = 1 << 30  # beyond what is in use. ASan cannot run under such a limit, and has an option of its own
_NO_SUCH_ARRAY = (TypeError, ValueError, OverflowError, RuntimeError, IndexError, MemoryError)  # says NumPy


def _shown(array):
    return f"{array.dtype}{list(array.shape)}" + ("" if array.flags.c_contiguous else f" strides {array.strides}")


def _attempt(rng, target, turn, args, kwargs, log):
    copies = {}

    def guard(array):
        if id(array) not in copies:
            plain = array.dtype.hasobject or not array.itemsize
            copies[id(array)] = array if plain else guarded(array, rng.random() < 0.7)
        return copies[id(array)]

    call = each_array((args, kwargs), guard)
    print(json.dumps([target, turn, repr(each_array(call, _shown))[:600]]), file=log, flush=True)
    try:
        with engine.threads(int(rng.integers(1, 4))):
            return True, seeds.function_of(target)(*call[0], **call[1])
    except SystemError:  # a broken contract with the interpreter
        raise
    except Exception:
        return False, None


def fuzz_once(target, turn, seed, log):
    """Whether the call was accepted. It depends on the first three arguments alone."""
    rng = np.random.default_rng([seed, zlib.crc32(target.encode()), turn])
    (args, kwargs), defaults = seeds.seed(rng, target), seeds.keywords_of(target)
    for _ in range(turn % 4):
        try:
            args, kwargs = mutations.mutated(rng, args, kwargs, defaults)
        except _NO_SUCH_ARRAY:
            continue
    accepted, result = _attempt(rng, target, turn, args, kwargs, log)
    small = sum(each.size for each in arrays_in(result)) <= mutations.MAX_ITEMS
    if accepted and small and "out" in defaults and rng.random() < 0.5:
        try:
            out = mutations.outputs_like(rng, result, arrays_in(args))
        except _NO_SUCH_ARRAY:
            return True
        _attempt(rng, target, turn, args, kwargs | {"out": out}, log)
    return accepted


def main():
    seed, work = json.load(sys.stdin)
    log = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # LAPACK complains there
    warnings.simplefilter("ignore")
    faulthandler.register(signal.SIGALRM, chain=True)
    if not SANITIZED:
        faulthandler.enable()
    engine.linalg.inv(np.eye(300))  # BLAS exits if it cannot get its buffers
    if sys.platform == "linux" and not SANITIZED:
        with open("/proc/self/statm") as status:
            used = int(status.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + MEMORY_BYTES, resource.getrlimit(resource.RLIMIT_AS)[1]))
    for target, first, last in work:
        for turn in range(first, last):
            signal.alarm(HANG_SECONDS)
            if fuzz_once(target, turn, seed, log):
                print(json.dumps([target, turn, None]), file=log)
    log.close()


if __name__ == "__main__":
    main()
