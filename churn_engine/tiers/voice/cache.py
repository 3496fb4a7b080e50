"""Recordings' features, kept by content in the user's cache folder."""

import hashlib
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from churn_engine.errors import UserError
from churn_engine.tiers.voice.head import Parts


class FeatureCache:
    """Plain arrays with no path, client or date. Opening the cache deletes what has not been used for `days`."""

    def __init__(self, days: int) -> None:
        self._days = days
        self._folder = platformdirs.user_cache_path("churn-assistant") / "voice"
        for path in self._folder.glob("*"):
            with suppress(FileNotFoundError):  # another build may be clearing it too
                if not days or time.time() - path.stat().st_mtime >= days * 86400:
                    path.unlink()

    def get(self, key: str, compute: Callable[[], Parts]) -> Parts:
        if not self._days:
            return compute()
        path = self._folder / f"{hashlib.sha256(key.encode()).hexdigest()}.safetensors"
        with suppress(OSError, SafetensorError):
            parts = load_file(path)
            path.touch()
            return parts
        parts = compute()
        self._write(path, parts)
        return parts

    def _write(self, path: Path, parts: Parts) -> None:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.write(save(parts))
            Path(file.name).replace(path)
        except OSError as error:
            raise UserError(
                f"The voice cache {self._folder} cannot be written ({error.strerror}). "
                "Make it writable, or set voice.cache_days = 0 in workspace.toml."
            ) from error
