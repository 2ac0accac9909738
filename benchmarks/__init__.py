"""Each module reproduces a part of docs/measurements.md."""

import os

os.environ.pop("NEO4J_URI", None)  # never write to someone's own database
