"""Makes resources/diary/english.safetensors, the starting vectors. Training never runs this.

    pip install onnxruntime tokenizers
    python -m core.lab.diary.word_vectors PUBLIC_DATA ENCODER

ENCODER is a folder with all-MiniLM-L6-v2's tokenizer.json and onnx/model.onnx.
"""

import importlib
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from core.lab.diary.augmentation import FOLDER
from core.lab.diary.public_data import read_public, rows_of
from core.lab.diary.saving import vocabulary_file
from core.models.diary.words import COMMON, Vocabulary, hashed, tokens

WIDTH = 128


def main(data: Path, encoder: Path) -> None:
    """Embeds each word with the encoder, reduces the vectors to WIDTH, and saves them."""
    tokenizer = importlib.import_module("tokenizers").Tokenizer.from_file(
        str(encoder / "tokenizer.json")
    )
    session = importlib.import_module("onnxruntime").InferenceSession(encoder / "onnx/model.onnx")
    words = _words(data, tokenizer.get_vocab())
    pieces = [[code for code in tokenizer.encode(word).ids if code] for word in words]  # 0 pads
    vectors = np.zeros((len(words), 384), np.float32)
    for length in set(map(len, pieces)):
        alike = [at for at, ids in enumerate(pieces) if len(ids) == length]
        for rows in np.array_split(alike, 1 + len(alike) // 256):
            ids = np.array([pieces[at] for at in rows])
            given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            vectors[rows] = session.run(None, given)[0].mean(1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors[:COMMON].mean(0)
    vectors = vectors @ np.linalg.svd(vectors[:COMMON], full_matrices=False)[2][:WIDTH].T
    vectors *= 0.5 / vectors[:COMMON].std()
    english = Vocabulary(["", *words], np.vstack([np.zeros(WIDTH), vectors]))
    (FOLDER / "english.safetensors").write_bytes(vocabulary_file(english))


def _words(data: Path, encoder_words: dict[str, int]) -> list[str]:
    """Returns the words to keep. A rare one may be a typo, unless the encoder knows it whole."""
    public = read_public(data)
    written = [row["text"] for row in rows_of(FOLDER / "written.csv")]
    counts: Counter[str] = Counter()
    for weight, texts in (
        (1, [entry.text for entry in public.captions + public.moments]),
        (7, [entry.text for entry in public.lexicons]),
        (3, written),
        (40, (FOLDER / "phrases.toml").read_text("utf-8").splitlines()),
    ):
        for text in texts:
            counts.update({word: weight for word, _ in tokens(text)})
    whole = [w for w in sorted(encoder_words, key=encoder_words.__getitem__) if len(w) > 3]
    seen = [w for w, count in counts.most_common() if count > 6 or w in encoder_words]
    words = list(dict.fromkeys(seen + [w for w in whole if w.isascii() and w.isalpha()]))
    known = Vocabulary(words, np.zeros(0))
    rare = {word for text in written for word, _ in tokens(text)} - set(words)
    return words + sorted(word for word in rare if known.correct(word) == word)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))


def with_local_words(known: Vocabulary, texts: Iterable[str]) -> Vocabulary:
    """Adds the unknown words that three entries share: they are jargon or foreign, not typos."""
    met = [hashed(w) for text in texts for w in {w for w, _ in tokens(text)} - known.rank.keys()]
    codes, counts = np.unique(np.array(met, np.int64), return_counts=True)
    return Vocabulary(known.words, known.vectors, known.learned | set(codes[counts > 2].tolist()))
