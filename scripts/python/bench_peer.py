"""transformers, cut by hand at the hook: python bench_peer.py TRACES.jsonl MODEL BLOCK DTYPE DEVICE

With the bundled lens's model, SAELens encodes the activations in the same type. Prints one JSON object.
"""

import json
import sys
import time

import torch
from transformers import AutoModelForCausalLM

from reference import MODEL, load_sae, load_tokenizer


@torch.inference_mode()
def main(file: str, model: str, block: str, dtype_name: str, device: str) -> None:
    texts = [json.loads(line)["text"] for line in open(file)]
    dtype, tokenizer = getattr(torch, dtype_name), load_tokenizer(model)
    network = AutoModelForCausalLM.from_pretrained(model, dtype=dtype).model
    network.layers, network.norm = network.layers[: int(block) + 1], torch.nn.Identity()
    network = network.to(device).eval()
    encode = load_sae().to(device, dtype).encode if model == MODEL else torch.nn.Identity()

    def read(text: str) -> int:
        ids = torch.tensor([tokenizer.encode(text).ids], device=device)
        encode(network(ids, use_cache=False).last_hidden_state).cpu()
        return ids.numel()

    read(texts[0])
    first_result_at = time.time()
    began = time.perf_counter()
    tokens = sum(map(read, texts[1:]))
    print(json.dumps({"tokens": tokens, "seconds": time.perf_counter() - began, "firstResultAt": first_result_at}))


if __name__ == "__main__":
    main(*sys.argv[1:])
