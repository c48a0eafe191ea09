"""Writes the tests' fixtures and expected numbers: python make_fixtures.py [PART...]

Each part is a fixture_PART.py. SAEs and adapters are made for the tiny models, so those come first.
`traces` needs only inspect_ai 0.3.299, pandas 3.1 and pyarrow 27.
`containers` needs those two, datasets 5.2, polars 2.2, openpyxl 3.1, XlsxWriter 3.2 or later, and LibreOffice.
"""

import importlib
import sys

for part in sys.argv[1:] or ["models", "configs", "saes", "adapters", "imports", "features", "audit", "bundled", "published", "answers", "predictions", "asking", "calibration", "pooling", "explain", "traces", "containers", "templates", "served", "dumps", "sparse", "embeddings"]:
    importlib.import_module(f"fixture_{part}").make()
