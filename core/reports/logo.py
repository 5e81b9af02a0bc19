"""Shrinks a clinic's logo or a photo of an exercise, to keep in the clinic and print on a page."""

import base64
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from core.errors import UserError

LARGEST, LARGEST_PHOTO = (420, 250), (700, 500)


def read_logo(path: Path) -> str:
    """Returns the picture as a small PNG, in base64."""
    return _encoded(_shrunk(path, LARGEST), "PNG")


def read_photo(path: Path) -> str:
    """Returns the picture as a small JPEG, in base64, without its place, date or other metadata."""
    picture = _shrunk(path, LARGEST_PHOTO)
    pixels_only = Image.new("RGB", picture.size, "white")
    pixels_only.paste(picture, mask=picture)
    return _encoded(pixels_only, "JPEG")


def _shrunk(path: Path, largest: tuple[int, int]) -> Image.Image:
    try:
        with Image.open(path) as picture:
            return ImageOps.contain(ImageOps.exif_transpose(picture).convert("RGBA"), largest)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UserError(
            f"{path.name} cannot be read as a picture. Choose a PNG or JPEG."
        ) from error


def _encoded(picture: Image.Image, kind: str) -> str:
    picture.save(stored := BytesIO(), kind)
    return base64.b64encode(stored.getvalue()).decode()
