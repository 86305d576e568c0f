"""python -m tests.fuzz [--turns N] [--seed N] [PATTERN]"""

import argparse
import collections
import fnmatch
import json
import subprocess
import sys

from tests.conftest import ROOT
from tests.fuzz import seeds


def _last_words(text):
    return "".join(line for line in text.splitlines(True) if "failed to allocate" not in line)[:2500]


def fuzz(targets, turns, seed=0):
    """The accepted calls of each target, and a report on each fault. A target's turns end at its first fault."""
    work, accepted, faults = [(target, turns.start, turns.stop) for target in targets], collections.Counter(), []
    while work:
        command = [sys.executable, "-m", "tests.fuzz.worker"]
        done = subprocess.run(command, input=json.dumps([seed, work]), cwd=ROOT, capture_output=True, text=True)
        lines = [json.loads(line) for line in done.stdout.splitlines()]
        accepted.update(target for target, _, call in lines if call is None)
        if not done.returncode:
            break
        if not lines:
            raise RuntimeError(done.stderr)
        target, turn, call = lines[-1]
        again = f"python -m tests.fuzz --seed {seed} --first {turn} --turns 1 {target}"
        faults.append(f"{again}\nended with status {done.returncode} in {call}\n{_last_words(done.stderr)}")
        print(faults[-1], file=sys.stderr, flush=True)
        work = work[[each[0] for each in work].index(target) + 1 :]
    return accepted, faults


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=sys.modules[__package__].__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help='such as "aten.*", "*:reduce" or "fuse:*"')
    parser.add_argument("--turns", type=int, default=100, help="calls of each target")
    parser.add_argument("--first", type=int, default=0, help="the number of the first call")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    targets = [name for name in seeds.targets() if any(fnmatch.fnmatchcase(name, each) for each in options.patterns)]
    accepted, faults = fuzz(targets, range(options.first, options.first + options.turns), options.seed)
    print("never accepted:", *(name for name in targets if not accepted[name]))
    print(f"{len(targets)} targets, {options.turns} calls each, {accepted.total()} accepted, {len(faults)} faults")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
