"""Builds a pretrained image classifier from data files alone, and runs it."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image
from safetensors.torch import load_file

from core.errors import UserError
from core.models.device import device_for, memory_explained, torch_device
from core.progress import Progress

WEIGHTS = "model.safetensors"
FILES = ("config.json", "preprocessor_config.json", WEIGHTS)
LEAST_PROBABILITY = 0.3  # blank and noise pictures score about half of this at most
MOST_TAGS = 5

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


@dataclass(frozen=True)
class ImageClassifier:
    network: Any
    processor: Any

    def tags(self, pictures: Sequence[Image.Image], progress: Progress) -> tuple[str, ...]:
        """Returns the tags that any one picture surely shows.

        A tag that several show comes first.
        """
        device = torch_device(device_for(len(pictures)))
        scores: dict[str, float] = {}
        for done, picture in enumerate(pictures):
            progress(done / len(pictures), "Naming what the picture shows")
            with memory_explained():
                sure = self.confident_tags(picture, device)
            for tag, chance in sure:
                scores[tag] = scores.get(tag, 0) + chance
        return tuple(sorted(scores, key=lambda tag: -scores[tag])[:MOST_TAGS])

    def confident_tags(self, picture: Image.Image, device: str) -> list[tuple[str, float]]:
        """Returns the picture's likely tags, each with its probability."""
        config, network = self.network.config, self.network.to(device)
        # Otherwise a picture 1 or 3 pixels high has its rows taken for colours.
        pixels = self.processor(picture, return_tensors="pt", input_data_format="channels_last")
        with torch.inference_mode():
            logits = network(**pixels.to(device)).logits[0]
        several = config.problem_type == "multi_label_classification"
        chances = (logits.sigmoid() if several else logits.softmax(0)).tolist()
        names = config.id2label
        return [(_tag(names[i]), p) for i, p in enumerate(chances) if p >= LEAST_PROBABILITY]


def loaded(folder: Path) -> ImageClassifier:
    """Returns the classifier in a folder, which is kept until its files change."""
    check_files(str(folder), [name for name in FILES if (folder / name).is_file()])
    return _loaded(folder, tuple((folder / name).stat().st_mtime_ns for name in FILES))


def check_files(model: str, present: Collection[str]) -> None:
    """Raises a UserError unless the files present are those of a safetensors image classifier."""
    if FILES[1] not in present and WEIGHTS in present and FILES[0] in present:
        raise _not_a_classifier(model)
    if missing := [name for name in FILES if name not in present]:
        raise UserError(
            f"{model} has no {' or '.join(missing)}. Choose an image classifier with safetensors "
            "weights. Other kinds of weights can run code, so StrideRx does not open them."
        )


def read_config(folder: Path, model: str) -> Any:
    """Returns the configuration, and refuses all but transformers' built-in image classifiers."""
    try:
        given = json.loads((folder / FILES[0]).read_bytes())
        kind = given["model_type"]
        named = any("ForImageClassification" in name for name in given["architectures"])
        # A quantised model fetches its kernels, which are code, from the hub.
        if named and "id2label" in given and "quantization_config" not in given:
            config = transformers.CONFIG_MAPPING[kind].from_dict(given)
            if type(config) in transformers.MODEL_FOR_IMAGE_CLASSIFICATION_MAPPING:
                return config
    except Exception as error:  # Each architecture checks its settings in its own way.
        raise _not_a_classifier(model) from error
    raise _not_a_classifier(model)


@lru_cache(maxsize=1)
def _loaded(folder: Path, changed: tuple[int, ...]) -> ImageClassifier:
    """Builds the classifier. `changed` keeps a model that was replaced out of the cache."""
    config = read_config(folder, str(folder))
    kinds: Any = transformers.MODEL_FOR_IMAGE_CLASSIFICATION_MAPPING[type(config)]
    kinds = kinds if isinstance(kinds, tuple) else (kinds,)
    kind = next((each for each in kinds if each.__name__ in config.architectures), kinds[0])
    try:
        with memory_explained():
            # Given the folder, transformers would follow its settings to other weights, and
            # to an attention kernel on the hub.
            network, report = kind.from_pretrained(
                None,
                config=config,
                state_dict=load_file(folder / WEIGHTS),
                attn_implementation="eager",
                dtype=torch.float32,
                output_loading_info=True,
            )
            if report["missing_keys"]:  # they would be filled with random numbers
                raise ValueError("weights are missing")
            processor = transformers.AutoImageProcessor.from_pretrained(
                folder, backend="pil", local_files_only=True, trust_remote_code=False
            )
            classifier = ImageClassifier(network.eval(), processor)
            classifier.confident_tags(Image.new("RGB", (320, 240)), "cpu")
    except UserError:
        raise
    except Exception as error:
        raise UserError(
            f"The image model in {folder} is damaged, or needs code that StrideRx does not have. "
            "Replace that folder, or choose another model."
        ) from error
    return classifier


def _not_a_classifier(model: str) -> UserError:
    return UserError(
        f"{model} is not an image classifier that StrideRx can run. Choose an image-classification "
        "model in the transformers format that needs no code of its own."
    )


def _tag(label: str) -> str:
    """Returns the first of a label's synonyms, as in "mountain bike, all-terrain bike"."""
    return " ".join(label.split(",")[0].replace("_", " ").lower().split())
