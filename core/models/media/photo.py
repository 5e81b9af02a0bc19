"""Reads a photo for the image classifier."""

import warnings
from pathlib import Path

from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from core.errors import UserError

FORMATS = ("JPEG", "PNG", "WEBP", "HEIF")  # of Pillow's others, some start another program
MOST_MEGAPIXELS = 120
LONGEST_SIDE = 768  # more than the models look at

register_heif_opener()


def read_photo(path: Path) -> Image.Image:
    """Returns the photo upright, in RGB and reduced in size. Refuses a damaged or huge file."""
    too_large = UserError(
        f"{path.name} has more than {MOST_MEGAPIXELS} megapixels. Use a smaller copy."
    )
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as photo:
            if photo.width * photo.height > MOST_MEGAPIXELS * 10**6:
                raise too_large
            photo.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
            ImageOps.exif_transpose(photo, in_place=True)
            # Converting would clip 16-bit greys to white.
            picture = photo.point(lambda grey: grey / 256) if photo.mode == "I;16" else photo
            picture = picture.convert("RGB")
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise UserError(
            f"{path.name} is damaged, or is not a JPEG, PNG, WebP or HEIC photo. "
            "Copy it from the phone or camera again."
        ) from error
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return picture
