"""`python -m codegen` validates ops.yaml and writes the generated files, without compiling them."""

import sys
from pathlib import Path

from codegen.emit import generate
from codegen.schema import SchemaError

try:
    generate(Path(__file__).resolve().parent.parent)
except SchemaError as error:
    sys.exit(str(error))
