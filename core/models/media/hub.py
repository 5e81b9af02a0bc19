"""Finds or fetches an image model's files: in a chosen folder, or in the hub client's cache."""

import errno
import io
from pathlib import Path
from typing import Any

from huggingface_hub import HfApi, constants, errors, hf_hub_download, try_to_load_from_cache
from tqdm import tqdm

from core.errors import CancelledError, UserError
from core.models.media.classifier import FILES, WEIGHTS, check_files, read_config
from core.progress import Progress

constants.HF_HUB_DISABLE_TELEMETRY = True
constants.HF_HUB_DISABLE_XET = True  # it reports from its own threads, where Cancel cannot stop it
UNWRITABLE = (errno.ENOSPC, errno.EACCES, errno.EROFS)


def folder_of(model: str) -> Path:
    """Returns the folder that holds the model. It never uses the network."""
    folder = _local_folder(model)
    if folder is None:
        raise UserError(
            f"The image model {model} is not on this computer. Set it up again while online, "
            "or choose a folder that holds it."
        )
    return folder


def fetch(model: str, progress: Progress) -> None:
    """Downloads the model's three data files and nothing else, unless they are already here."""
    if _local_folder(model):
        return

    class Bar(tqdm):  # The client reports bytes to nothing but a progress bar.
        def __init__(self, **options: Any) -> None:
            super().__init__(
                total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
            )

        def display(self, *_: Any, **__: Any) -> None:
            """Draws nothing."""

        def update(self, n: float = 1) -> None:
            self.n: float = self.n + n
            progress(min(self.n / self.total, 1) if self.total else 0, "Downloading the model")

    try:
        listing = HfApi(token=False).model_info(model, revision="main", timeout=20)
        check_files(model, [file.rfilename for file in listing.siblings or []])
        for name in FILES:
            bar = Bar if name == WEIGHTS else None
            fetched = Path(hf_hub_download(model, name, token=False, tqdm_class=bar))
            if name == FILES[0]:
                read_config(fetched.parent, model)  # refuses the wrong kind before the large file
    except (CancelledError, UserError):
        raise
    except Exception as error:  # The client passes on the errors of each of its transports.
        raise UserError(_why_not_fetched(model, error)) from error


def _local_folder(model: str) -> Path | None:
    if not model.strip():
        raise UserError("No image model is chosen. Give a hub name or a folder.")
    if (folder := Path(model).expanduser()).is_dir():
        return folder
    try:
        cached = [try_to_load_from_cache(model, name) for name in FILES]
    except errors.HFValidationError as error:
        raise UserError(
            f"There is no folder called {model}, and a hub name looks like owner/model."
        ) from error
    return Path(str(cached[0])).parent if all(isinstance(each, str) for each in cached) else None


def _why_not_fetched(model: str, error: Exception) -> str:
    if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403, 404):
        return f"The hub has no model called {model} that is open to you. Check the name."
    if isinstance(error, OSError) and error.errno in UNWRITABLE:
        return (
            f"{model} could not be saved in {constants.HF_HUB_CACHE}. "
            "Check that the disk has room and that you may write there."
        )
    return (
        f"The hub could not be reached to fetch {model}. Check the network and try again, "
        "or choose a folder that holds the model."
    )
