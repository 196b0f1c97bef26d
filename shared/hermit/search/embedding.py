"""Texts to vectors, with quantized MiniLM. Nothing heavy is imported or loaded before the first text."""

import os
import threading
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from hermit.search.model import TOKENIZER, WEIGHTS, ModelUnavailable, is_fetched

_MAX_TOKENS = 256


class Embedder:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self._folder = Path(folder)
        self._lock = threading.Lock()
        self._model: _LoadedModel | None = None

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        """A vector for each text, to store and pass on unopened. A failed load is tried again next time."""
        if not texts:
            return []
        try:
            model = self._load()
            # One at a time: the model scales its activations over a whole batch, so a vector would
            # depend on its neighbours.
            return [model.embed(text) for text in texts]
        except ModelUnavailable:
            raise
        except Exception as error:
            # onnxruntime and tokenizers raise plain Exceptions, whose messages may quote the text.
            raise ModelUnavailable(
                f"The search model in {self._folder} failed ({type(error).__name__})."
            ) from error

    def _load(self) -> "_LoadedModel":
        with self._lock:
            if self._model is None:
                if not is_fetched(self._folder):
                    raise ModelUnavailable(f"The search model is not in {self._folder}.")
                self._model = _LoadedModel(self._folder)
            return self._model


class _LoadedModel:
    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_file(folder / TOKENIZER.name)
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        # A function has one core, and a line is too little work to gain from a second anywhere else.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(folder / WEIGHTS.name), options, providers=["CPUExecutionProvider"]
        )

    def embed(self, text: str) -> bytes:
        import numpy as np

        from hermit.search.vectors import pack

        text = unicodedata.normalize("NFKC", text).encode(errors="replace").decode()
        encoding = self._tokenizer.encode(text)
        ids = np.array([encoding.ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, feed)[0][0]
        return pack(states.mean(axis=0), _legibility(self._tokenizer.decode_tokens(encoding)[1:-1]))


def _legibility(pieces: list[str]) -> float:
    """The share of letters and digits in English-looking word pieces.

    The tokenizer spells out what it does not know, a character or two at a time.
    """
    known = total = 0
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=False):
        letters = piece.removeprefix("##")
        if piece == "[UNK]":
            total += 2
        elif letters.isalnum():
            total += len(letters)
            whole_word = letters == piece and not following.startswith("##")
            if letters.isascii() and letters.isalpha() and (whole_word or len(letters) > 2):
                known += len(letters)
    return known / total if total else 0.0
