"""Fetches the multilingual encoder, and prepares it once for CTranslate2, which runs it without torch."""

import hashlib
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PIECES, _WEIGHTS, _PREPARED = "sentencepiece.bpe.model", "model.safetensors", "model.bin"
# The classifiers were trained on these very files, and would misread any others.
_SHA256 = {
    PIECES: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
    _WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
}
_LAYERS = _HEADS = 12


class Missing(Exception):
    """The message says why, for an operator."""


def prepared() -> Path:
    for folder in (_given(), _cached()):
        if folder and (folder / _PREPARED).is_file():
            return folder
    raise Missing("it has not been fetched; run `memsteward fetch-model`")


def prepare() -> Path:
    with suppress(Missing):
        return prepared()
    files = {name: _checked(name) for name in _SHA256}
    target = _cached()
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # Other processes see all of it or none, and the first of several to finish wins.
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            (made := Path(scratch, "encoder")).mkdir()
            _convert(files[_WEIGHTS], made)
            shutil.copyfile(files[PIECES], made / PIECES)
            made.rename(target)
    except OSError as error:
        if not (target / _PREPARED).is_file():
            raise Missing(f"it could not be written to {target}: {error.strerror}") from None
    return target


def _given() -> Path | None:
    """This is no Django setting, because screening also works without Django."""
    folder = os.environ.get("MEMSTEWARD_ENCODER_DIR", "").strip()
    return Path(folder).expanduser() if folder else None


def _cached() -> Path:
    from huggingface_hub.constants import HF_ASSETS_CACHE

    return Path(HF_ASSETS_CACHE, "memsteward", "encoder-int8")


def _checked(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    folder = _given()
    try:
        file = folder / name if folder else Path(hf_hub_download(NAME, name))
        with file.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
    except Exception as error:  # offline, refused, missing or unreadable: they share no narrower base
        raise Missing(
            f"{name} could not be read from {folder or 'Hugging Face'} ({type(error).__name__})"
        ) from None
    if digest != _SHA256[name]:
        raise Missing(f"{file} is damaged, or belongs to another model")
    return file


def _convert(weights_file: Path, folder: Path) -> None:
    import numpy as np
    from ctranslate2 import specs
    from safetensors.numpy import load_file

    weights = load_file(weights_file)

    def linear(spec: Any, *names: str) -> None:
        spec.weight, spec.bias = (
            np.concatenate([weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias")
        )

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        _LAYERS, _HEADS, pre_norm=False, activation=specs.Activation.GELU, layernorm_embedding=True
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = words = weights["embeddings.word_embeddings.weight"]
    # Every token is of the first type, so that type's vector can be added to each position's.
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at, attention = f"encoder.layer.{number}", layer.self_attention
        linear(attention.linear[0], *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(attention.linear[1], f"{at}.attention.output.dense")
        norm(attention.layer_norm, f"{at}.attention.output")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")
    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = 1e-12
    model.register_vocabulary([str(number) for number in range(len(words))])  # it is given ids, not tokens
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(folder))
