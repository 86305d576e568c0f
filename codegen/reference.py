"""Write the op reference in docs/reference/ops/: `python -m codegen.reference`. It is committed, so no build does.

The command also adds the installed SciPy's special functions to the list that the stubs borrow from.
"""

from __future__ import annotations

import importlib
from pathlib import Path

from codegen import docstrings, signatures
from codegen.dtypes import GROUPS, ITEMSIZES
from codegen.emit import SCIPY_NAMES, render, scipy_names, write_if_changed
from codegen.schema import NAMESPACES, Entry, load


def _kernel_dtypes(entry: Entry) -> str:
    dtypes = {loop.dtypes[entry.promotion == "select"] for loop in entry.loops}
    names = []
    for group in ("integer", "signed", "unsigned", "float", "complex"):
        if dtypes.issuperset(GROUPS[group]):
            dtypes -= set(GROUPS[group])
            names.append(group)
    return ", ".join([*["bool"] * ("bool" in dtypes), *names, *(d for d in ITEMSIZES if d in dtypes - {"bool"})])


def _rows(namespace: str, entries: list[Entry], texts: dict[str, docstrings.Text]) -> list[list[str]]:
    """Return the table's cells for each overload in a namespace, in-place ones aside."""
    rows = []
    for entry in entries:
        text, in_place = docstrings.text_of(entry, texts), {n for x in entry.overloads if x.inplace for n in x.names}
        for overload in entry.overloads:
            names = [name for name in overload.names if name.rpartition(".")[0] == namespace]
            if overload.is_private or overload.inplace or not names:
                continue
            short = [name.rpartition(".")[2] for name in names]
            shown = overload.signature
            if entry.kind == "elementwise":
                shown = tuple(p for p in shown if p not in signatures.UFUNC_KEYWORDS and p.name != "out")
            notes = [
                f"Also named `{'`, `'.join(short[1:])}`." * bool(short[1:]),
                f"The op of `engine.{entry.name}`." * (entry.name not in names and not entry.is_private),
                f"In place: `{short[0]}_`." * (f"{names[0]}_" in in_place),
                "Method." * (not namespace and "method" in entry.variants),
                f"Kernels: {_kernel_dtypes(entry)}." * bool(entry.loops),
                f"Fallback: `{entry.fallback}`." * bool(entry.fallback),
            ]
            result = f" **Returns:** {text.returns}" if text.returns else ""
            cells = [f"`{short[0]}{signatures.render(shown)}`", entry.summary + result, " ".join(filter(None, notes))]
            rows.append([" ".join(cell.split()).replace("|", "\\|") for cell in cells])
    return sorted(rows)


def pages(root: Path) -> dict[Path, str]:
    """Return the text of each page by its path."""
    entries = load((root / "ops.yaml").read_text(encoding="utf-8"), root / "engine")
    texts, folder = docstrings.read_texts(root / "codegen" / "help"), root / "docs" / "reference" / "ops"
    modules = {f"engine.{namespace}".rstrip("."): _rows(namespace, entries, texts) for namespace in NAMESPACES}
    found = {folder / f"{name}.md": render("reference.md", module=name, rows=rows) for name, rows in modules.items()}
    return {folder / "README.md": render("reference_index.md", modules=modules), **found}


def main() -> None:
    for path, text in pages(Path(__file__).resolve().parent.parent).items():
        write_if_changed(path, text)
    names = {*scipy_names(), *importlib.import_module("scipy.special").__all__}
    write_if_changed(SCIPY_NAMES, render("scipy_special.txt", names=sorted(names)))


if __name__ == "__main__":
    main()
