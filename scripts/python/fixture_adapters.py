"""Tiny random adapters of every kind, saved by PEFT, and the activations that PEFT gives with them."""

import json
import shutil

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from safetensors.torch import load_file, save_file

from fixture_tools import FIXTURES, PROSE, load_model, read_hooks, save
from reference import load_tokenizer

ADAPTERS = FIXTURES / "adapters"
TEXT = PROSE[4][:60]
HOOK = "blocks.1.hook_resid_post"
ALL = dict(target_modules="all-linear")

CONFIGS = {
    "lora": ("llama", dict(**ALL, rank_pattern={"v_proj": 2}, alpha_pattern={r"layers\.0\.mlp\.up_proj": 3, "up_proj": 20})),
    "rslora": ("llama", dict(target_modules=["q_proj", "down_proj"], use_rslora=True)),
    "dora": ("llama", dict(**ALL, use_dora=True)),
    "embedding": ("gemma3-text", dict(target_modules=["embed_tokens", "k_proj"])),
    "whole-modules": ("llama", dict(target_modules=["o_proj", "lm_head"], modules_to_save=["input_layernorm", "gate_proj"])),
    "lora-bias": ("llama", dict(target_modules=["q_proj", "o_proj"], lora_bias=True)),
    "trained-biases": ("qwen2", dict(target_modules=["q_proj"], bias="all")),
    "conv1d-dora": ("gpt2", dict(target_modules=["c_attn", "c_proj", "c_fc"], fan_in_fan_out=True, use_dora=True)),
    "multimodal": ("gemma3", dict(target_modules=["q_proj", "v_proj"])),
    "pickled": ("gpt-neox", ALL),
    "tied-head": ("gemma2", dict(target_modules=["lm_head"], use_dora=True)),
    "tied-both": ("gemma3-text", dict(target_modules=["embed_tokens"], ensure_weight_tying=True)),
    "saved-embedding": ("gemma2", dict(target_modules=["q_proj"], modules_to_save=["embed_tokens"])),
    "saved-both": ("gpt2", dict(target_modules=["c_fc"], fan_in_fan_out=True, modules_to_save=["wte"], ensure_weight_tying=True)),
    "smollm3": ("smollm3", dict(target_modules=["q_proj", "k_proj"])),
    "olmo3": ("olmo3", dict(target_modules=["q_proj", "k_proj"], modules_to_save=["q_norm"])),
    "qwen3_5": ("qwen3_5", ALL),
    "qwen3_5-text": ("qwen3_5-text", dict(target_modules=["q_proj", "in_proj_qkv"], use_dora=True, modules_to_save=["conv1d"])),
    "gemma4": ("gemma4", dict(target_modules=["q_proj", "k_proj", "v_proj", "per_layer_model_projection", "per_layer_input_gate", "embed_tokens_per_layer"])),
    "gemma4-unified": ("gemma4-unified", dict(target_modules=["k_proj", "v_proj"])),
}
STACKS = [[name] for name in CONFIGS] + [["lora", "dora"], ["dora", "lora"], ["lora", "whole-modules", "rslora"]]


def base_of(stack: list[str]) -> str:
    return CONFIGS[stack[0]][0]


def load_stack(stack: list[str]) -> torch.nn.Module:
    model = load_model(base_of(stack))
    for name in stack[:-1]:
        model = PeftModel.from_pretrained(model, ADAPTERS / name).merge_and_unload()
    return PeftModel.from_pretrained(model, ADAPTERS / stack[-1]).get_base_model()


@torch.no_grad()
def make() -> None:
    shutil.rmtree(ADAPTERS, ignore_errors=True)
    torch.manual_seed(0)
    for name, (base, options) in CONFIGS.items():
        model = get_peft_model(load_model(base), LoraConfig(r=4, lora_alpha=8, **options))
        for parameter in model.parameters():
            if parameter.requires_grad:
                parameter += torch.randn_like(parameter) * 0.1
        model.save_pretrained(ADAPTERS / name, safe_serialization=name != "pickled")
        (ADAPTERS / name / "README.md").unlink()
        config = ADAPTERS / name / "adapter_config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | {"base_model_name_or_path": f"tiny/{base}"}, indent=2))

    # An adapter may also hold tensors for the keys of a block that takes another's, as the checkpoints do. PEFT passes over them.
    file = ADAPTERS / "gemma4" / "adapter_model.safetensors"
    held = load_file(file)
    save_file(held | {key.replace("layers.0.", "layers.2."): value.clone() for key, value in held.items() if "layers.0.self_attn.k_proj" in key}, file)

    facts, tensors = [], {}
    for stack in STACKS:
        base, model = base_of(stack), load_stack(stack)
        ids = load_tokenizer(str(FIXTURES / "models" / base)).encode(TEXT).ids
        facts.append({"adapters": stack, "model": base, "text": TEXT})
        tensors["+".join(stack)] = read_hooks(model, ids, 1)[HOOK]
    save("adapters", facts, tensors)
