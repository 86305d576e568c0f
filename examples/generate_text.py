"""Continue a text with GPT-2, on the engine's ops and a key-value cache.

    pip install huggingface_hub safetensors tokenizers
    python examples/generate_text.py "The lighthouse keeper" [--model NAME_OR_FOLDER] [--temperature 0.8]

The model is fetched from Hugging Face once, unless it is a folder that holds the three files below. `--compare` also
runs `transformers`, which needs PyTorch, and checks the logits and the speed against it.
"""

from __future__ import annotations

import argparse
import importlib
import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import engine
from engine import nn

FILES = ("config.json", "model.safetensors", "tokenizer.json")


class GPT2:
    """Hold the model, and the keys and values of the tokens that it has read."""

    def __init__(self, config: dict[str, Any], weights: dict[str, np.ndarray]) -> None:
        self.config, self.length = config, 0
        self.weights = {name.removeprefix("transformer."): array for name, array in weights.items()}
        heads, dtype = config["n_head"], self.weights["wte.weight"].dtype
        self.cache = np.empty((config["n_layer"], 2, heads, config["n_positions"], config["n_embd"] // heads), dtype)

    def norm(self, name: str, x: np.ndarray) -> np.ndarray:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return nn.layer_norm(x, x.shape[-1], weight, bias, self.config["layer_norm_epsilon"])

    def linear(self, name: str, x: np.ndarray) -> np.ndarray:
        return nn.linear(x, self.weights[f"{name}.weight"].T, self.weights[f"{name}.bias"])

    def read(self, tokens: list[int]) -> np.ndarray:
        """Add tokens to the cache, and return their final states."""
        start, stop = self.length, self.length + len(tokens)
        x = nn.embedding(np.array(tokens), self.weights["wte.weight"]) + self.weights["wpe.weight"][start:stop]
        # `is_causal` counts queries from the first key, so those that follow cached tokens need a mask.
        mask = np.tri(len(tokens), stop, start, bool) if start and len(tokens) > 1 else None
        for layer, cache in enumerate(self.cache):
            projected = self.linear(f"h.{layer}.attn.c_attn", self.norm(f"h.{layer}.ln_1", x))
            parts = projected.reshape(len(tokens), 3, self.config["n_head"], -1).transpose(1, 2, 0, 3)
            cache[:, :, start:stop] = parts[1:]
            keys, values = cache[:, :, :stop]
            seen = nn.scaled_dot_product_attention(parts[0], keys, values, mask, is_causal=not start)
            x += self.linear(f"h.{layer}.attn.c_proj", seen.transpose(1, 0, 2).reshape(x.shape))
            wide = self.linear(f"h.{layer}.mlp.c_fc", self.norm(f"h.{layer}.ln_2", x))
            x += self.linear(f"h.{layer}.mlp.c_proj", nn.gelu(wide, approximate="tanh"))
        self.length = stop
        return self.norm("ln_f", x)

    def logits(self, states: np.ndarray) -> np.ndarray:
        return nn.linear(states, self.weights["wte.weight"])

    def generate(self, tokens: list[int], count: int, temperature: float = 0) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each further token with its logits. A temperature of 0 picks the likeliest."""
        self.length, rng = 0, np.random.default_rng()
        for _ in range(count):
            logits = self.logits(self.read(tokens)[-1])
            scores = logits + temperature * rng.gumbel(size=len(logits)) if temperature else logits
            tokens = [int(engine.argmax(scores))]
            yield tokens[0], logits


def find_files(model: str) -> list[Path]:
    if Path(model).is_dir():
        return [Path(model, name) for name in FILES]
    return [Path(importlib.import_module("huggingface_hub").hf_hub_download(model, name)) for name in FILES]


def seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def compare(model: GPT2, folder: Path, prompt: list[int], count: int) -> bool:
    """Print how the logits and the speed compare with those of `transformers`, and return whether both hold up."""
    torch, transformers = map(importlib.import_module, ("torch", "transformers"))
    peer = transformers.GPT2LMHeadModel.from_pretrained(folder).eval()
    tokens, logits = zip(*model.generate(prompt, count), strict=True)
    options = {"max_new_tokens": count, "min_new_tokens": count, "do_sample": False, "pad_token_id": 0}
    with torch.inference_mode():
        error = abs(peer(torch.tensor([[*prompt, *tokens]])).logits[0, len(prompt) - 1 : -1].numpy() - logits).max()
        runs = (lambda: list(model.generate(prompt, count)), lambda: peer.generate(torch.tensor([prompt]), **options))
        ours, theirs = count / np.min([[seconds(run) for run in runs] for _ in range(3)], axis=0)
    print(f"The logits differ by at most {error:.1e}. Tokens per second: engine {ours:.1f}, transformers {theirs:.1f}.")
    return bool(error <= 1e-3 and ours >= theirs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prompt", nargs="?", default="The lighthouse keeper climbed the stairs and")
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a name on Hugging Face, or a folder")
    parser.add_argument("--tokens", type=int, default=50, help="how many to generate")
    parser.add_argument("--temperature", type=float, default=0.8, help="0 always picks the likeliest token")
    parser.add_argument("--compare", action="store_true", help="check the logits and the speed against transformers")
    options = parser.parse_args()
    config, weights, vocabulary = files = find_files(options.model)
    if missing := [str(path) for path in files if not path.is_file()]:
        parser.error(f"the model lacks {', '.join(missing)}")
    tokenizer = importlib.import_module("tokenizers").Tokenizer.from_file(str(vocabulary))
    model = GPT2(json.loads(config.read_text()), importlib.import_module("safetensors.numpy").load_file(weights))
    prompt, limit = tokenizer.encode(options.prompt).ids, model.config["n_positions"]
    if not (prompt and 0 < options.tokens <= limit - len(prompt)):
        parser.error(f"the prompt and the new text need a token each, and may have {limit} together")
    if options.compare:
        return 0 if compare(model, config.parent, prompt, options.tokens) else 1
    start = time.perf_counter()
    tokens = [token for token, _ in model.generate(prompt, options.tokens, options.temperature)]
    print(f"{tokenizer.decode(prompt + tokens)}\n\n{len(tokens) / (time.perf_counter() - start):.1f} tokens per second")
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
