"""What transformers and SAELens compute with the bundled lens, and PyTorch with its probes."""

import json
import random

import torch

from fixture_pooling import turn_means
from fixture_tools import CHAT, MIXED, PROSE, fit_of, save
from reference import ROOT, Reader, load_sae


@torch.no_grad()
def make() -> None:
    """Of the long trace, every 24th token is kept. The curves' ends and the fit depend on all of them."""
    reader, sae = Reader(), load_sae()
    paragraphs = [paragraph for text in PROSE for paragraph in text.split("\n\n")] * 3
    random.Random(0).shuffle(paragraphs)
    facts, tensors = [], {}
    for index, (trace, step) in enumerate([(MIXED, 1), (CHAT, 1), ("\n\n".join([*paragraphs, MIXED]), 24)]):
        tokens = reader.tokenize(trace)
        activations = reader.activations(tokens.ids)
        features, positions = sae.encode(activations), list(range(0, len(tokens.ids), step))
        scores = {}
        for file in sorted((ROOT / "media" / "probes").glob("*.probe.json")):
            probe = json.loads(file.read_text())
            assert (probe["input"], probe["pooling"]) == ("residual", "turn")
            z = activations[tokens.scored].double() @ torch.tensor(probe["weights"], dtype=torch.float64) + probe["bias"]
            # The template's tokens stand between any two turns.
            scores[probe["name"]] = turn_means(z, (~tokens.scored).cumsum(0)[tokens.scored]).max().item()
        fit = fit_of(sae, activations[tokens.scored])
        facts.append(dict(trace=trace, text=tokens.text, ids=tokens.ids, scored=tokens.scored.tolist(), positions=positions, fit=fit, scores=scores))
        strongest = features[positions].topk(sae.cfg.k)
        tensors |= {f"{index}": activations[positions], f"{index}.values": strongest.values, f"{index}.indices": strongest.indices.float()}
    save("bundled", facts, tensors)
