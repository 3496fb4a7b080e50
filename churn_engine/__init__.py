"""The deterministic engine: reading, features, models and storage."""

import os

__version__ = "0.2.0"

# These libraries read their switches when first imported, and by default they report home.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
# Waiting threads would spin, which makes a build several times slower whenever a core is busy.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
