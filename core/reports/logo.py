"""Shrinks a clinic's logo, to keep in its settings and print on a page."""

import base64
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from core.errors import UserError

LARGEST = (420, 250)


def read_logo(path: Path) -> str:
    """Returns the picture as a small PNG, in base64."""
    try:
        with Image.open(path) as picture:
            logo = ImageOps.contain(ImageOps.exif_transpose(picture).convert("RGBA"), LARGEST)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UserError(
            f"{path.name} cannot be read as a picture. Choose a PNG or JPEG."
        ) from error
    logo.save(stored := BytesIO(), "PNG")
    return base64.b64encode(stored.getvalue()).decode()
