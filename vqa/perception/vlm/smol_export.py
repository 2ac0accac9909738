"""Writes SmolVLM's two towers as int8 ONNX graphs, straight from its weights, so that neither needs torch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from vqa.encoders.int8 import GraphWriter
from vqa.encoders.loading import model_config, model_file
from vqa.encoders.vectors import Vectors

Weights = Callable[[str], Vectors]


def export(name: str, folder: Path) -> None:
    config = model_config(name)
    with safe_open(model_file(name, "model.safetensors"), "np") as file:

        def under(prefix: str) -> Weights:
            return lambda key: np.asarray(file.get_tensor(prefix + key), np.float32)

        _vision(under("model."), config).save(folder / "vision.onnx")
        writer = _text(under("model.text_model."), under("")("lm_head.weight"), config["text_config"])
        writer.save(folder / "text.onnx")
        np.save(folder / "words.npy", under("model.text_model.")("embed_tokens.weight").astype(np.float16))


def _vision(weights: Weights, config: dict[str, Any]) -> GraphWriter:
    """`patches` (side², 3 x patch²) in -1..1, to `tokens` (side² / scale², text width)."""
    g, vision, scale = GraphWriter(), config["vision_config"], config["scale_factor"]
    side = vision["image_size"] // vision["patch_size"]

    def both(part: str) -> tuple[Vectors, Vectors]:
        return weights(f"vision_model.{part}.weight"), weights(f"vision_model.{part}.bias")

    def norm(x: str, part: str) -> str:
        return g("LayerNormalization", x, *both(part), epsilon=vision.get("layer_norm_eps", 1e-6))

    kernel, bias = both("embeddings.patch_embedding")
    width = len(bias)
    x = g("MatMul", g.input("patches"), kernel.reshape(width, -1).T)
    x = g("Add", x, weights("vision_model.embeddings.position_embedding.weight") + bias)
    for layer in (f"encoder.layers.{n}." for n in range(vision.get("num_hidden_layers", 12))):
        joined = map(np.concatenate, zip(*(both(f"{layer}self_attn.{part}_proj") for part in "qkv"), strict=True))
        qkv = g("Unsqueeze", g.linear(norm(x, f"{layer}layer_norm1"), *joined), [0])
        parts = (g("Slice", qkv, [n * width], [(n + 1) * width], [2]) for n in range(3))
        attended = g("microsoft.MultiHeadAttention", *parts, num_heads=vision["num_attention_heads"])
        x = g("Add", x, g.linear(attended, *both(f"{layer}self_attn.out_proj")))
        hidden = g("microsoft.FastGelu", g.linear(norm(x, f"{layer}layer_norm2"), *both(f"{layer}mlp.fc1")))
        x = g("Add", x, g.linear(hidden, *both(f"{layer}mlp.fc2")))
    blocks = g("Reshape", norm(x, "post_layernorm"), [side // scale, scale, side // scale, scale * width])
    shuffled = g("Transpose", blocks, perm=[0, 2, 1, 3])  # each token takes a square of patches
    g.output("tokens", g.linear(shuffled, weights("connector.modality_projection.proj.weight")))
    return g


def _text(weights: Weights, head: Vectors, config: dict[str, Any]) -> GraphWriter:
    """A Llama step for L new tokens, which attend to P kept ones and to R recent ones, wherever the mask is 0.

    In: `x` (L, width), `positions` (L,), `mask` (L, P + R + L), the `rows` to give logits for, and for each layer the
    kept and the recent keys (heads, size, P or R) and values (heads, P or R, size). Out: `logits` (rows, vocabulary),
    and the recent and new `keys` and `values` of all layers. The kept ones are never copied.
    """
    g, size, shared = GraphWriter(), config["head_dim"], config["num_key_value_heads"]
    heads = config["num_attention_heads"]
    x, positions, mask, rows = g.input("x"), g.input("positions"), g.input("mask"), g.input("rows", np.int64)
    frequencies = config["rope_theta"] ** -(np.arange(0, size, 2) / size)
    angles = g("Mul", g("Unsqueeze", positions, [1]), np.tile(frequencies, 2))
    cos, sin = g("Cos", angles), g("Mul", g("Sin", angles), np.repeat([-1.0, 1.0], size // 2))
    mask = g("Tile", mask, [heads // shared, 1])

    def norm(x: str, part: str) -> str:
        return g("SimplifiedLayerNormalization", x, weights(f"{part}.weight"), epsilon=config["rms_norm_eps"], axis=-1)

    def part(x: str, first: int | str, past: int | str, axis: int) -> str:
        return g("Slice", x, *([edge] if isinstance(edge, int) else edge for edge in (first, past)), [axis])

    keys, values = [], []
    for n in range(config["num_hidden_layers"]):
        layer = f"layers.{n}."
        kept_keys, kept_values, recent_keys, recent_values = (g.input(f"{kind}{n}") for kind in ("K", "V", "k", "v"))
        query, key, value = (weights(f"{layer}self_attn.{kind}_proj.weight") for kind in "qkv")
        qkv = g.linear(norm(x, f"{layer}input_layernorm"), np.concatenate([query / size**0.5, key, value]))
        qkv = g("Transpose", g("Reshape", qkv, [0, -1, size]), perm=[1, 0, 2])
        qk = part(qkv, 0, heads + shared, 0)
        turned = g("Concat", part(qk, size // 2, size, 2), part(qk, 0, size // 2, 2), axis=2)
        qk = g("Add", g("Mul", qk, cos), g("Mul", turned, sin))
        q = g("Reshape", part(qk, 0, heads, 0), [shared, -1, size])
        keys.append(
            g("Concat", recent_keys, g("Transpose", part(qk, heads, heads + shared, 0), perm=[0, 2, 1]), axis=2)
        )
        values.append(g("Concat", recent_values, part(qkv, heads + shared, heads + 2 * shared, 0), axis=1))
        scores = g("Concat", g("MatMul", q, kept_keys), g("MatMul", q, keys[-1]), axis=2)
        shares, split = g("Softmax", g("Add", scores, mask)), g("Shape", kept_keys, start=2)
        attended = g(
            "Add",
            g("MatMul", part(shares, 0, split, 2), kept_values),
            g("MatMul", part(shares, split, 2**31, 2), values[-1]),
        )
        attended = g("Transpose", g("Reshape", attended, [heads, -1, size]), perm=[1, 0, 2])
        x = g("Add", x, g.linear(attended, weights(f"{layer}self_attn.o_proj.weight")))
        gate, up = (weights(f"{layer}mlp.{kind}_proj.weight") for kind in ("gate", "up"))
        both = g.linear(norm(x, f"{layer}post_attention_layernorm"), np.concatenate([gate, up]))
        hidden = g("Mul", g("microsoft.QuickGelu", part(both, 0, len(up), 1), alpha=1.0), part(both, len(up), 2**31, 1))
        x = g("Add", x, g.linear(hidden, weights(f"{layer}mlp.down_proj.weight")))
    g.output("logits", g.linear(norm(g("Gather", x, rows), "norm"), head))
    g.output("keys", g("Concat", *keys, axis=0))
    g.output("values", g("Concat", *values, axis=0))
    return g
