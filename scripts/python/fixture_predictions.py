"""Surprisal, the likeliest tokens, the logit lens, and KL and distance between two models, by transformers and PEFT."""

import json

import torch

from fixture_adapters import base_of, load_stack
from fixture_tools import FIXTURES, PROSE, load_model, read_hooks
from reference import load_sae, load_tokenizer

TEXT = PROSE[4][:40]
HOOK = "blocks.1.hook_resid_post"
TOP = 3


def encode(model: str, text: str) -> list[int]:
    return load_tokenizer(str(FIXTURES / "models" / model)).encode(text).ids


def read_logprobs(model: torch.nn.Module, ids: list[int]) -> torch.Tensor:
    """[tokens, vocabulary], each row about the next token."""
    return model(torch.tensor([ids]), use_cache=False).logits[0].double().log_softmax(-1)


def read_at_layer(model: torch.nn.Module, ids: list[int], block: int) -> torch.Tensor:
    """The model's own forward pass does all that follows the last block, on another block's output."""
    base = getattr(model.base_model, "language_model", model.base_model)
    norm = next(getattr(base, name) for name in ("norm", "ln_f", "final_layer_norm") if hasattr(base, name))
    residual = read_hooks(model, ids, block)[f"blocks.{block}.hook_resid_post"]
    with norm.register_forward_pre_hook(lambda *_: (residual[None],)):
        return read_logprobs(model, ids)


def describe(logprobs: torch.Tensor, ids: list[int]) -> dict:
    """Of tokens 1 and on."""
    top = logprobs[:-1].topk(TOP)
    return {
        "surprisal": (-logprobs[range(len(ids) - 1), ids[1:]]).tolist(),
        "likeliest": top.indices.tolist(),
        "probability": top.values[:, 0].exp().tolist(),
    }


def describe_model(name: str, adapter: str | None = None) -> dict:
    model, ids = load_stack([adapter]) if adapter else load_model(name), encode(name, TEXT)
    layers = [describe(read_at_layer(model, ids, block), ids) for block in range(model.config.get_text_config().num_hidden_layers)]
    return {"model": name, "adapter": adapter, **describe(read_logprobs(model, ids), ids), "layers": layers}


def describe_long() -> dict:
    """Each token past the context is predicted in the first window, at steps of half the context, that holds the one before it."""
    model, text = load_model("llama"), " ".join(PROSE[:4])
    ids, context = encode("llama", text), model.config.max_position_embeddings
    bos = encode("llama", "")
    rows = read_logprobs(model, ids[:context])
    for start in range(context // 2, len(ids) - context // 2, context // 2):
        rows = torch.cat([rows, read_logprobs(model, bos + ids[start + len(bos) : start + context])[len(rows) - start :]])
    assert len(ids) > 1.5 * context
    return {"text": text, "surprisal": describe(rows, ids)["surprisal"]}


def compare(name: str, other: torch.nn.Module, text: str) -> dict:
    models, ids = (load_model(name), other), encode(name, text)
    (own, theirs), (before, after) = ([read(model) for model in models] for read in (lambda m: read_logprobs(m, ids), lambda m: read_hooks(m, ids, 1)[HOOK]))
    facts = {"model": name, "text": text, "kl": (theirs.exp() * (theirs - own)).sum(-1)[:-1].tolist(), "other": describe(theirs, ids)}
    if before.shape == after.shape:
        facts["distance"] = (after - before).norm(dim=-1).tolist()
    if name == "llama" and before.shape == after.shape:
        sae = load_sae(FIXTURES / "saes" / "topk")
        facts["featureMeans"] = [sae.encode(rows[1:]).mean(0).tolist() for rows in (before, after)]
    return facts


@torch.no_grad()
def make() -> None:
    models = [describe_model(folder.name) for folder in sorted((FIXTURES / "models").iterdir())]
    models += [describe_model(base_of([name]), name) for name in ("whole-modules", "tied-head")]
    pairs = [{"versusAdapter": name, **compare(base_of([name]), load_stack([name]), PROSE[4][:120])} for name in ("lora", "tied-head")]
    pairs.append({"versusModel": "llama-biased", **compare("llama", load_model("llama-biased"), PROSE[4][:120])})
    facts = {"text": TEXT, "models": models, "long": describe_long(), "pairs": pairs}
    rounded = json.loads(json.dumps(facts), parse_float=lambda number: float(f"{float(number):.7g}"))
    (FIXTURES / "expected" / "predictions.json").write_text(json.dumps(rounded, ensure_ascii=False, separators=(",", ":")) + "\n")
