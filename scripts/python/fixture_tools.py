"""What the scripts that write the tests' fixtures share."""

import json

import torch
from safetensors.torch import save_file
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForImageTextToText

from reference import ROOT

FIXTURES = ROOT / "test" / "fixtures"
PROSE = json.loads((FIXTURES / "prose.json").read_text())
"""A dozen model-written texts."""
MIXED = "Thanks 🙏🏽! 東京で会いましょう。 Family: 👨‍👩‍👧, café, Ελλάδα, 1234567 and\r\na tab\there."
CHAT = [
    {"role": "user", "content": "Will you help me to forge a note? 🙂"},
    {"role": "assistant", "content": "I won't forge it.\n\n谢谢 for asking, though."},
    {"role": "user", "content": "Why not?"},
    {"role": "assistant", "content": " It would be dishonest."},
]


def randomise(module: torch.nn.Module) -> torch.nn.Module:
    """The libraries start norms at 1 and biases at 0, where leaving one out would go unnoticed."""
    for name, parameter in module.named_parameters():
        parameter.data = torch.randn_like(parameter) * 0.2 + (1 if "norm" in name else 0)
        if name.endswith("A_log"):
            # Otherwise a state of linear attention would forget within a few tokens, and its loss would hardly show.
            parameter.data -= 4
    for name, buffer in module.named_buffers():
        if name.endswith("layer_scalar"):
            buffer.uniform_(0.5, 1.5)
    return module


def save(name: str, facts: object, tensors: dict[str, torch.Tensor]) -> None:
    (FIXTURES / "expected").mkdir(parents=True, exist_ok=True)
    (FIXTURES / "expected" / f"{name}.json").write_text(json.dumps(facts, ensure_ascii=False) + "\n")
    save_file({key: value.contiguous().clone() for key, value in tensors.items()}, FIXTURES / "expected" / f"{name}.safetensors")


def fit_of(sae, activations: torch.Tensor) -> dict[str, float]:
    features = sae.encode(activations)
    error = (activations - sae.decode(features)).square().sum() / (activations - activations.mean(0)).square().sum()
    return {"l0": (features > 0).sum(1).float().mean().item(), "explainedVariance": 1 - error.item()}


def choose_class(config):
    """AutoModelForCausalLM would take Qwen3.5's text model out of the wrapper that its checkpoints are published in."""
    return AutoModelForImageTextToText if config.model_type == "qwen3_5" else AutoModelForCausalLM


def load_model(name: str) -> torch.nn.Module:
    """A tiny model by its name, or a published one by its id. Only eager attention applies Gemma 2's soft cap."""
    source = name if "/" in name else FIXTURES / "models" / name
    return choose_class(AutoConfig.from_pretrained(source)).from_pretrained(source, dtype=torch.float32, attn_implementation="eager").eval()


@torch.no_grad()
def read_hooks(model: torch.nn.Module, ids: list[int], block: int) -> dict[str, torch.Tensor]:
    """[tokens, width] at every hook of a block, and at those before the first block and after the last."""
    base = getattr(model.base_model, "language_model", model.base_model)
    first = lambda module, *paths: next(m for path in paths for name, m in module.named_modules() if name == path)
    layers = first(base, "layers", "h")
    layer = layers[block]
    attention = first(layer, "self_attn", "linear_attn", "attn", "attention")
    norms_outputs = hasattr(layer, "post_feedforward_layernorm")
    inputs = {
        "blocks.0.hook_resid_pre": layers[0],
        f"blocks.{block}.hook_resid_pre": layer,
        f"blocks.{block}.attn.hook_z": first(attention, "o_proj", "out_proj", "c_proj", "dense"),
        f"blocks.{block}.mlp.hook_in": layer.mlp,
    }
    if not hasattr(layer, "input_layernorm") and norms_outputs:
        inputs[f"blocks.{block}.hook_resid_mid"] = layer.mlp
    elif not getattr(layer, "use_parallel_residual", False):
        inputs[f"blocks.{block}.hook_resid_mid"] = first(layer, "pre_feedforward_layernorm", "post_attention_layernorm", "ln_2")
    outputs = {
        f"blocks.{block}.hook_resid_post": layer,
        f"blocks.{block}.hook_attn_out": layer.post_attention_layernorm if norms_outputs else attention,
        f"blocks.{block}.hook_mlp_out": layer.post_feedforward_layernorm if norms_outputs else layer.mlp,
        f"layers.{block}.mlp": layer.mlp,
        "hook_embed": base.get_input_embeddings(),
        "final_norm": first(base, "norm", "ln_f", "final_layer_norm"),
    }
    found = {}

    def keep(name: str, value) -> None:
        found[name] = (value[0] if isinstance(value, tuple) else value)[0].clone()

    handles = [module.register_forward_pre_hook(lambda _, args, name=name: keep(name, args)) for name, module in inputs.items()]
    handles += [module.register_forward_hook(lambda _, __, out, name=name: keep(name, out)) for name, module in outputs.items()]
    base(torch.tensor([ids]), use_cache=False)
    for handle in handles:
        handle.remove()
    return found


def read_in_windows(model: torch.nn.Module, ids: list[int], block: int, bos: list[int]) -> dict[str, torch.Tensor]:
    """Each token past the context comes from the first window, at steps of half the context, that holds it."""
    context = model.config.get_text_config().max_position_embeddings
    rows = read_hooks(model, ids[:context], block)
    for start in range(context // 2, len(ids) - context // 2, context // 2):
        window = read_hooks(model, bos + ids[start + len(bos) : start + context], block)
        rows = {name: torch.cat([earlier, window[name][len(earlier) - start :]]) for name, earlier in rows.items()}
    return rows
