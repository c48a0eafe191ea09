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
        rows = read_in_windows(load_model(model), ids, block, [])
        hooks = [f"blocks.{block}.{site}" for site in ("hook_resid_post", "hook_mlp_out", "attn.hook_z")] + ["final_norm"]
        save(f"published-{name}", dict(model=model, trace=trace, ids=ids, positions=positions), {hook: rows[hook][positions] for hook in hooks})
