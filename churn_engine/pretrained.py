"""Files of pretrained models, from a folder or from the Hugging Face hub."""

import logging
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from churn_engine.errors import UserError

log = logging.getLogger(__name__)
# A later upload under the same name would change answers, and they would no longer replay.
REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "timm/vgg16.tv_in1k": "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
}


def model_file(source: str, name: str, setting: str) -> Path:
    """`source` is a folder or a model's name. A file that was downloaded before opens no connection."""
    remedy = f"set {setting} in workspace.toml to a folder that holds {name}"
    folder = Path(source).expanduser()
    if folder.is_dir():
        if not (folder / name).is_file():
            raise UserError(f"{folder} has no {name}. Please {remedy}.")
        return folder / name
    revision = REVISIONS.get(source)
    try:
        if isinstance(cached := try_to_load_from_cache(source, name, revision=revision), str):
            return Path(cached)
        log.info("Downloading %s of %s; this happens once", name, source)
        return Path(hf_hub_download(source, name, revision=revision))
    except Exception as error:  # the hub and its HTTP client share no class of error
        cause = f"{name} of {source!r} could not be downloaded ({type(error).__name__})"
        raise UserError(f"{cause}. Check the connection, or {remedy}.") from error
