"""What transformers computes with published checkpoints other than the bundled one."""

from fixture_tools import CHAT, MIXED, PROSE, load_model, read_in_windows, save
from reference import Reader

ROWS = 12
MODELS = {
    "gpt2": ("openai-community/gpt2", 8, "\n\n".join([MIXED, *PROSE, *reversed(PROSE)])),
    "smollm2-360m": ("HuggingFaceTB/SmolLM2-360M-Instruct", 16, [*CHAT, {"role": "user", "content": " ".join([MIXED, *PROSE[:4]])}]),
    "smollm2-1.7b": ("HuggingFaceTB/SmolLM2-1.7B-Instruct", 16, CHAT),
    "pythia-70m": ("EleutherAI/pythia-70m-deduped", 3, " ".join([MIXED, PROSE[0]])),
}


def make() -> None:
    for name, (model, block, trace) in MODELS.items():
        ids = Reader(model).tokenize(trace).ids
        positions = [round(row * (len(ids) - 1) / (ROWS - 1)) for row in range(ROWS)]
        network = load_model(model)
        rows = read_in_windows(network, ids, block, [])
        hooks = [f"blocks.{block}.{site}" for site in ("hook_resid_post", "hook_mlp_out", "attn.hook_z")] + ["final_norm"]
        facts = dict(model=model, trace=trace, ids=ids, positions=positions)
        if name == "pythia-70m":
            # Rounding alone moves its attention by more than 1e-4, which transformers' two kernels show between them.
            network.set_attn_implementation("sdpa")
            other = read_in_windows(network, ids, block, [])
            facts["spread"] = {hook: ((other[hook] - rows[hook]).norm(dim=1) / rows[hook].norm(dim=1))[positions].max().item() for hook in hooks}
        save(f"published-{name}", facts, {hook: rows[hook][positions] for hook in hooks})
