"""A trace's score split by sentence and by feature, from transformers' activations and SAELens's own decoder."""

import json

import torch
from sae_lens import SAE

from fixture_tools import FIXTURES, load_model, read_hooks
from reference import load_tokenizer

SENTENCES = ["It is the rain.", " I will not go!\n\n", "Is the note in there?"]
NEGATIVES = ["The soup is hot, and so is the bread.", "Stir it."]
BIAS, WINDOW = 0.25, 16


def read_terms(sae: SAE, x: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """[tokens, features]: how far the probe's reading of the reconstruction falls without each feature."""
    decode = lambda kept: sae.decode(sae.encode(x) * kept) @ weights
    whole = decode(1)
    return torch.stack([whole - decode(kept) for kept in 1 - torch.eye(sae.cfg.d_sae)], 1)


def weigh_tokens(pooling: str, z: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
    """The gradient of the score by the token scores is each token's weight in it."""
    z = z.clone().requires_grad_()
    windows = z.unfold(0, WINDOW, 1)
    attended = (logits.unfold(0, WINDOW, 1).softmax(1) * windows).sum(1)
    scores = {"mean": z.mean(), "turn": z.mean(), "last": z[-1], "peak": z.max(), "window": windows.mean(1).max(), "attention": attended.max()}
    return torch.autograd.grad(scores[pooling], z)[0]


def explain(sae: SAE, probe_input: str, traces: list[torch.Tensor], sentence: torch.Tensor) -> list[dict]:
    inputs = [x if probe_input == "residual" else sae.encode(x) for x in traces]
    steps = torch.arange(1.0, inputs[0].shape[1] + 1)
    weights, query = steps.sin(), 0.2 * steps.cos()
    z, *negative_z = [x @ weights + BIAS for x in inputs]
    terms, *negative_terms = [read_terms(sae, x, weights) if probe_input == "residual" else f * weights for x, f in zip(traces, inputs)]
    baseline = torch.stack([one.mean() for one in negative_z]).mean()
    usual = torch.stack([one.mean(0) for one in negative_terms]).mean(0)

    def case(probe: dict, baseline: torch.Tensor, tokens: torch.Tensor, features: torch.Tensor) -> dict:
        sentences = torch.zeros(len(SENTENCES)).index_add(0, sentence, tokens)
        figures = {"score": baseline + tokens.sum(), "baseline": baseline, "unexplained": tokens.sum() - features.sum()}
        return {"probe": {"input": probe_input, **probe}, **figures, "sentences": sentences, "features": features}

    cases = []
    for pooling in ["mean", "last", "peak", "window", "turn", "attention"]:
        share = weigh_tokens(pooling, z, inputs[0] @ query)
        cases.append(case({"pooling": pooling}, baseline, share * (z - baseline), share @ terms - usual))
    maxima = inputs[0].cummax(0).values
    features = maxima[-1] * weights if probe_input == "features" else torch.zeros(sae.cfg.d_sae)
    return [*cases, case({"pooling": "max"}, torch.tensor(BIAS), (maxima @ weights).diff(prepend=torch.zeros(1)), features)]


def make() -> None:
    model, tokenizer = load_model("llama"), load_tokenizer(str(FIXTURES / "models" / "llama"))
    text = "".join(SENTENCES)
    encodings = [tokenizer.encode(one) for one in [text, *NEGATIVES]]
    traces = [read_hooks(model, one.ids, 1)["blocks.1.hook_resid_post"][1:] for one in encodings]
    ends = torch.tensor([len(one) for one in SENTENCES]).cumsum(0)
    sentence = torch.bucketize(torch.tensor([start for start, _ in encodings[0].offsets[1:]]), ends, right=True)
    cases = []
    for name, probe_input in [("topk", "residual"), ("topk", "features"), ("standard-constant-norm", "residual")]:
        sae = SAE.load_from_disk(FIXTURES / "saes" / name).requires_grad_(False)
        cases += [{"sae": name, **one} for one in explain(sae, probe_input, traces, sentence)]
    facts = {"sentences": SENTENCES, "negatives": NEGATIVES, "cases": cases}
    rounded = lambda tensor: tensor.double().round(decimals=6).tolist()
    (FIXTURES / "expected" / "explain.json").write_text(json.dumps(facts, default=rounded) + "\n")
