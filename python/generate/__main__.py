"""python -m generate HEADERS PACKAGE writes c.py and _api.py into the package's folder."""

from __future__ import annotations

import sys
from pathlib import Path

from .classes import write_classes
from .headers import read_headers
from .prototypes import write_prototypes

headers, package = map(Path, sys.argv[1:])
interface = read_headers(headers)
(package / "c.py").write_text(write_prototypes(interface), encoding="utf-8")
(package / "_api.py").write_text(write_classes(interface), encoding="utf-8")
