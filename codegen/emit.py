"""Render the kernel modules, the op table, the help and the stubs from validated entries."""

from __future__ import annotations

import importlib
import itertools
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from codegen import docstrings, parameters, reducers, stubs, targets
from codegen.conveniences import conveniences
from codegen.dtypes import GRAIN_BYTES
from codegen.loops import Formula, Kernel, Loop, Slot
from codegen.schema import NAMESPACES, Entry, load, preset_entries, reducers_of

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["repr"] = repr
SCIPY_NAMES = Path(__file__).with_name("scipy_special.txt")


@dataclass(frozen=True)
class Binding:
    """A formula called on typed operands: what the loop template of vec/loop.h is instantiated with."""

    name: str
    formula: Formula
    inputs: tuple[Slot, ...]
    outputs: tuple[Slot, ...]


write_if_changed = targets.compiling.write_if_changed


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.jinja").render(**values)


def _name_kernels(entries: list[Entry]) -> dict[Kernel, str]:
    """Each distinct kernel is named after a loop that uses it."""
    symbols: dict[Kernel, str] = {}
    for entry in entries:
        for loop in reversed(entry.loops):  # float32 before the reduced floats that ride on it
            if loop.kernel:
                dtypes = "_".join(dict.fromkeys(loop.dtypes[: loop.nin]))
                symbols.setdefault(loop.kernel, f"{entry.name.replace('.', '_')}_{dtypes}")
    return symbols


def _scalar_cases(symbol: str, kernel: Kernel) -> list[tuple[Formula, Binding]]:
    cases = []
    for index, (condition, formula) in enumerate(kernel.scalar_cases):
        last = kernel.inputs[-1]
        if formula.arity > kernel.formula.arity:
            last = replace(last, lane=f"Uniform[{last.stored}_t]")
        cases.append(
            (condition, Binding(f"{symbol}_case{index}", formula, (*kernel.inputs[:-1], last), kernel.outputs))
        )
    return cases


def _family_module(kernels: dict[Kernel, str]) -> str:
    loops, formulas = [], set()
    for kernel, symbol in kernels.items():
        cases = _scalar_cases(symbol, kernel)
        guard = kernel.guard and Binding(f"{symbol}_guard", kernel.guard, kernel.inputs[-1:], ())
        main = Binding(symbol, kernel.formula, kernel.inputs, kernel.outputs)
        loops.append({"kernel": kernel, "main": main, "cases": cases, "guard": guard})
        formulas |= {kernel.formula, kernel.guard, kernel.ordinary, *itertools.chain(*kernel.scalar_cases)}
    modules = sorted({(f.family, f.module) for f in formulas if f and not f.expression})
    return render("family.pyx", loops=loops, modules=modules, targets=next(iter(kernels)).targets)


def _loop_row(loop: Loop, symbols: dict[Kernel, str]) -> tuple[Any, ...]:
    if (kernel := loop.kernel) is None:
        return loop.dtypes, loop.computes, "", "", False, False, ""
    silent = kernel.errstate == "silent"
    return loop.dtypes, loop.computes, kernel.module, symbols[kernel], kernel.has_at, silent, loop.guard_error


def _table_row(entry: Entry) -> tuple[Any, ...]:
    """The fields of engine._core.schema.OpSpec."""
    overloads = tuple((each.names, tuple(p.row for p in each.signature), each.inplace) for each in entry.overloads)
    return (
        entry.name, entry.summary, entry.kind, entry.nin, entry.nout, entry.parameters, entry.promotion,
        entry.grain_bytes, entry.functions, entry.options, entry.tags, entry.identity, entry.fallback, entry.subok,
        entry.merge, overloads,
    )  # fmt: skip


def _method_names(entries: list[Entry]) -> tuple[str, ...]:
    overloads = [overload for entry in entries if "method" in entry.variants for overload in entry.overloads]
    return tuple(name for overload in overloads for name in overload.names if "." not in name)


def scipy_names() -> list[str]:
    return SCIPY_NAMES.read_text(encoding="utf-8").partition("\n")[2].split()


def _names_of(module: str | None) -> list[str]:
    """Return the public names of a module of NumPy or SciPy. A build may not import SciPy, so its names are listed."""
    if module == "scipy.special":
        return scipy_names()
    return sorted(importlib.import_module(module).__all__) if module else []


def _write_stubs(package: Path, entries: list[Entry]) -> None:
    """Write the classes of the ops, which share one where their types agree, and the stub of each namespace."""
    listed = stubs.read_cases(Path(__file__).with_name("result_types.yaml"))
    classes, class_names = stubs.op_classes(entries, listed), dict[stubs.OpClass, str]()
    for name, kind in classes.items():
        class_names.setdefault(kind, f"Like_{name.replace('.', '_')}")
    write_if_changed(package / "_generated" / "op_types.pyi", render("op_types.pyi", classes=class_names))
    owners = {name: entry for entry in entries for overload in entry.overloads for name in overload.names}
    for namespace in NAMESPACES:
        ops = {
            name.rpartition(".")[2]: (class_names[kind], owners[name].summary)
            for name, kind in classes.items()
            if name.rpartition(".")[0] == namespace
        }
        own, lender = stubs.own_names(package / namespace / "__init__.py"), docstrings.TWINS.get(namespace)
        taken = {*ops, *NAMESPACES, *(line.rpartition(" as ")[2] for line in own)}
        borrowed = [name for name in _names_of(lender) if name not in taken and not name.startswith("_")]
        text = render("namespace.pyi", own=own, ops=ops, lender=lender, borrowed=borrowed)
        write_if_changed(package / namespace / "__init__.pyi", text)
    names = [name for name in _method_names(entries) if not hasattr(np.ndarray, name)]
    methods = {name: "Self" if stubs.cases_of(owners[name], listed)[-1].returns == "A" else "Any" for name in names}
    write_if_changed(package / "_generated" / "tensor_methods.pyi", render("tensor_methods.pyi", methods=methods))


def _write_reducers(generated: Path, entries: list[Entry]) -> list[str]:
    """Write the modules of the reductions' kernels and their table, and return the names of the modules."""
    declared = reducers_of(entries)
    modules = reducers.name_kernels(declared)
    for module, kernels in modules.items():
        files = sorted({file for kernel in kernels for file in kernel.files})
        write_if_changed(generated / f"{module}.pyx", render("reducers.pyx", kernels=kernels, files=files))
    rows = {name: reducers.table_row(reducer, modules) for name, reducer in declared.items()}
    write_if_changed(generated / "reducers.py", render("reducers.py", rows=rows))
    return list(modules)


def generate(root: Path) -> list[str]:
    """Write every generated file under `root`, and return the names of the kernel families."""
    package = root / "engine"
    generated = package / "_generated"
    entries = load((root / "ops.yaml").read_text(encoding="utf-8"), package)
    symbols = _name_kernels(entries)
    families: dict[str, dict[Kernel, str]] = defaultdict(dict)
    for kernel, symbol in symbols.items():
        families[kernel.module][kernel] = symbol

    write_if_changed(generated / "__init__.py", '"""Generated from ops.yaml by codegen and setup.py."""\n')
    for family, kernels in families.items():
        write_if_changed(generated / f"{family}.pyx", _family_module(kernels))
    everything = entries + preset_entries()
    write_if_changed(
        generated / "table.py",
        render("table.py", rows=map(_table_row, everything), grains=GRAIN_BYTES, methods=_method_names(entries)),
    )
    loops = {entry.name: tuple(_loop_row(loop, symbols) for loop in entry.loops) for entry in everything}
    write_if_changed(generated / "loops.py", render("loops.py", loops=loops))
    for path in sorted(package.glob("_kernels/*/parameters.pxd")):
        source = path.relative_to(root).as_posix()
        text = render("parameters.py", source=source, **parameters.parse(path.read_text(encoding="utf-8"), source))
        write_if_changed(generated / f"{path.parent.name}_parameters.py", text)
    typed = conveniences(entries, symbols)
    write_if_changed(package / "capi_typed.pxi", render("capi_typed.pxi", functions=typed))
    write_if_changed(generated / "capi_bodies.pxi", render("capi_bodies.pxi", functions=typed))
    write_if_changed(generated / "docstrings.py", render("docstrings.py", pages=docstrings.pages(entries, root)))
    _write_stubs(package, entries)
    return [*families, *_write_reducers(generated, entries)]
