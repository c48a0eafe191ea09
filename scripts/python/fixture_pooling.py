"""The poolings `turn` and `attention`, and training under each, as PyTorch gives them."""

import json

import torch
from torch.nn.functional import softplus

from fixture_tools import FIXTURES

WIDTH, SHORTEST_TURN, C = 3, 16, 0.1


def turn_means(z: torch.Tensor, turns: torch.Tensor) -> torch.Tensor:
    lengths = torch.unique_consecutive(turns, return_counts=True)[1]
    return torch.stack([z[:end][-max(length, SHORTEST_TURN) :].mean(0) for length, end in zip(lengths, lengths.cumsum(0))])


def attended_windows(z: torch.Tensor, logits: torch.Tensor, window: int) -> torch.Tensor:
    z, logits = (values.unfold(0, min(window, len(z)), 1) for values in (z, logits))
    return (logits.softmax(1) * z).sum(1)


def curves() -> dict:
    lengths = [5, 20, 3, 16, 2, 30, 1]
    turns = torch.arange(len(lengths)).repeat_interleave(torch.tensor(lengths))
    inputs = (torch.randn(len(turns), WIDTH) + 0.2 * turns[:, None]).double()
    weights, query, bias = torch.rand(WIDTH).double(), torch.randn(WIDTH).double(), 0.5
    z, logits = inputs @ weights + bias, inputs @ query
    cuts = range(1, len(z) + 1)

    def attention(window: int, gain: float) -> dict:
        curve = [attended_windows(z[:t], gain * logits[:t], window).max() for t in cuts]
        return {"pooling": "attention", "window": window, "query": gain * query, "curve": curve}

    # With a gain of 500, exp(q·x) overflows.
    cases = [{"pooling": "turn", "curve": [turn_means(z[:t], turns[:t]).max() for t in cuts]}]
    cases += [attention(16, 1), attention(5, 1), attention(16, 500)]
    return {"inputs": inputs, "turns": turns, "weights": weights, "bias": bias, "cases": cases}


def fit(traces: list[torch.Tensor], labels: list[bool], window: int | None) -> dict:
    """By autograd. Each trace counts once in the standardisation. Without a window, each row is a run."""
    mean = torch.stack([rows.mean(0) for rows in traces]).mean(0)
    spread = torch.stack([((rows - mean) ** 2).mean(0) for rows in traces]).mean(0).sqrt()
    weights, query, bias = (torch.zeros(size, dtype=torch.double, requires_grad=True) for size in (WIDTH, WIDTH, ()))
    optimiser = torch.optim.LBFGS([weights, query, bias], max_iter=500, tolerance_grad=1e-10, tolerance_change=0, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        total = (weights @ weights + query @ query) / (2 * C)
        for rows, label in zip(traces, labels):
            scaled = (rows - mean) / spread
            z = scaled @ weights + bias
            runs = attended_windows(z, scaled @ query, window) if window else z
            total = total + runs.softmax(0) @ softplus(-runs if label else runs)
        total.backward()
        return total

    optimiser.step(loss)
    folded = {"weights": weights / spread, "bias": bias - weights / spread @ mean}
    return {**folded, "query": query / spread} if window else folded


def training() -> dict:
    """In a positive's last turn, some tokens have a high first input, and the second input marks them."""
    labels = [at % 2 == 0 for at in range(24)]
    turns = [torch.arange(count := 1 + at % 3).repeat_interleave(torch.randint(4, 24, (count,))) for at in range(24)]
    traces = [torch.randn(len(own), WIDTH) for own in turns]
    for rows, label in zip(traces, labels):
        rows[-4:, 1] += 3
        rows[-4:, 0] += 3 * label
    traces = [(rows * 64).round().double() / 64 for rows in traces]
    fits = {"turn": fit([turn_means(*pair) for pair in zip(traces, turns)], labels, None), "attention": fit(traces, labels, 16)}
    return {"inputs": traces, "turns": turns, "labels": labels, "c": C, "fits": fits}


def make() -> None:
    torch.manual_seed(0)
    text = json.dumps({"curves": curves(), "training": training()}, default=lambda value: value.tolist())
    (FIXTURES / "expected" / "pooling.json").write_text(text + "\n")
