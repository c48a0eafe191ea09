"""The fields of transformers' config classes, with their defaults, and whether a change to each changes a tiny model's logits.

Also the configs of the published models that the other fixtures use.
"""

import copy
import dataclasses
import json
import shutil
import tempfile
from pathlib import Path

import torch
import transformers as tf
from huggingface_hub import hf_hub_download
from transformers.modeling_rope_utils import RopeParameters

from fixture_published import MODELS as PUBLISHED
from fixture_tools import FIXTURES, load_model
from reference import MODEL

NAMES = ["llama-3", "mistral", "qwen2", "qwen3", "gemma2", "gemma3-text", "gemma3", "gpt2", "gpt-neox", "smollm3", "olmo3", "qwen3_5", "qwen3_5-text", "gemma4", "gemma4-unified"]
IDS = torch.arange(3, 63)[None]
# Code that all models share reads these from any config, though no class declares them.
UNDECLARED = dict(is_causal=False, attention_chunk_size=4, sliding_window=3, partial_rotary_factor=0.5, per_layer_config={"1": {"skip": ["mlp"]}})
ROPE_KEYS = [*RopeParameters.__annotations__, "mscale", "mscale_all_dim", "truncate"]
OTHER_STRINGS = dict(hidden_act="relu", hidden_activation="relu", activation_function="relu", rope_type="dynamic", dtype="float32", use_bidirectional_attention="all")


def vary(key: str, value, declared: str):
    """Another value of the field's type, or None for a field that holds fields."""
    if key in OTHER_STRINGS and "bool" not in declared:
        return OTHER_STRINGS[key]
    if key == "layer_types" and value:
        return [value[1], value[0], *value[2:]]
    if key == "no_rope_layers":
        return [1 - each for each in value]
    if isinstance(value, bool) or "bool" in declared:
        return not value
    if isinstance(value, (int, float)):
        return value * 2 + 1 if value else type(value)(1)
    if isinstance(value, str):
        return f"other {value}"
    return 2.0 if "float" in declared else 2 if "int" in declared and "dict" not in declared else None


def list_changes(config: dict, path: tuple = ()):
    fields = dataclasses.fields(tf.CONFIG_MAPPING[config["model_type"]])
    for field in fields:
        yield (*path, field.name), vary(field.name, config.get(field.name, field.default), str(field.type)), field.default
    for key in UNDECLARED.keys() - {field.name for field in fields}:
        yield (*path, key), UNDECLARED[key], None
    rope = config.get("rope_parameters", {})
    for place, parameters in [((key,), value) for key, value in rope.items() if isinstance(value, dict)] or [((), rope)] * bool(rope):
        for key in ROPE_KEYS:
            other = {"partial_rotary_factor": 0.75, "truncate": not parameters.get(key, True)}.get(key, vary(key, parameters.get(key), "float"))
            yield (*path, "rope_parameters", *place, key), other, None
    if "text_config" in config:
        yield from list_changes(config["text_config"], ("text_config",))


@torch.no_grad()
def compute_logits(folder: Path, config: dict) -> torch.Tensor | None:
    """None where transformers refuses the config. A weight that the checkpoint lacks would start at 0, so the number of weights is added."""
    (folder / "config.json").write_text(json.dumps(config))
    try:
        model = load_model(str(folder))
        return model(IDS)[0] + len(model.state_dict())
    except Exception:
        return None


def record(name: str, folder: Path) -> dict:
    shutil.copytree(FIXTURES / "models" / name, folder)
    config = json.loads((folder / "config.json").read_text())
    logits, fields = compute_logits(folder, config), {}
    for path, other, default in list_changes(config):
        fact = fields[".".join(path)] = {} if default is None else {"default": default}
        if other is None:
            continue
        holder = changed = copy.deepcopy(config)
        for key in path[:-1]:
            holder = holder[key]
        holder[path[-1]] = other
        after = compute_logits(folder, changed)
        fact |= dict(other=other, effect="fails" if after is None else "none" if after.shape == logits.shape and after.allclose(logits, rtol=0, atol=1e-5) else "changes")
    return dict(sorted(fields.items()))


def make() -> None:
    tf.logging.set_verbosity(tf.logging.CRITICAL)
    tf.logging.disable_progress_bar()
    with tempfile.TemporaryDirectory() as scratch:
        fields = {name: record(name, Path(scratch, name)) for name in NAMES}
    models = [MODEL, "distilbert/distilgpt2", *(model for model, *_ in PUBLISHED.values())]
    published = {model: json.loads(Path(hf_hub_download(model, "config.json")).read_text()) for model in models}
    generation = tf.GenerationConfig._get_default_generation_params()
    facts = dict(fields=fields, published=published, generation=generation)
    (FIXTURES / "expected" / "configs.json").write_text(json.dumps(facts, separators=(",", ":")) + "\n")
