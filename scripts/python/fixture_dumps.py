"""Dumps of the tiny Llama: the manual's recipe, run as it stands, and the files that vLLM and a batch of one leave."""

import json
import random
import subprocess
import sys
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, AutoTokenizer

HERE = Path(__file__).parent.resolve()
OUT = HERE.parent.parent / "test" / "fixtures" / "dumps"
MODEL = OUT.parent / "models" / "llama"
LAYERS = [1, 2]
WORDS = {1: "yes sure gladly good fine".split(), 0: "no never cannot bad stop".split()}
TOPICS = "rain tea maps owls sand keys jam ships moss ink kites figs bells wool coal reeds dice harps nets clay".split()


def make_rows():
    chooser = random.Random(0)
    for number, topic in enumerate(TOPICS):
        reply = " ".join(chooser.choices(WORDS[number % 2], k=3)) + f" {topic}"
        messages = [{"role": "user", "content": f"{topic}?"}, {"role": "assistant", "content": reply}]
        yield {"id": f"t{number}", "label": number % 2, "messages": messages}


def make():
    rows = list(make_rows())
    for name in ["recipe", "vllm"]:
        (OUT / name).mkdir(parents=True, exist_ok=True)
    (OUT / "traces.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    arguments = ["../../models/llama", "../traces.jsonl", ".", *map(str, LAYERS)]
    subprocess.run([sys.executable, HERE / "dump_recipe.py", *arguments], cwd=OUT / "recipe", check=True)

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    weights = torch.randn(model.config.hidden_size, generator=torch.Generator().manual_seed(0)).double()
    scores = {"float32": {}, "float16": {}, "bfloat16": {}}
    for number, row in enumerate(rows):
        text = tokenizer.apply_chat_template(row["messages"], tokenize=False)
        encoded = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, return_tensors="pt")
        reply = row["messages"][-1]["content"]
        start = text.rindex(reply)
        in_reply = [end > start and begin < start + len(reply) for begin, end in encoded["offset_mapping"][0].tolist()]

        def score(states):
            """The mean score of the reply's tokens at each layer, from [tokens, layers, width]."""
            return (states[in_reply].double() @ weights).mean(0).tolist()

        with torch.no_grad():
            hidden = model(encoded["input_ids"], output_hidden_states=True).hidden_states
        states = torch.stack([hidden[layer][0] for layer in LAYERS], 1)
        scores["float32"][row["id"]] = score(states)
        scores["bfloat16"][row["id"]] = score(load_file(OUT / "recipe" / f"{row['id']}.safetensors")["hidden_states"])
        if number < 4:
            save_file({"hidden_states": states, "token_ids": encoded["input_ids"][0]}, OUT / "vllm" / f"{row['id']}.safetensors")
        if number == 0:
            scores["float16"][row["id"]] = score(states.half())
            save_file({"hidden_states": hidden[2].half(), "token_ids": encoded["input_ids"]}, OUT / "batch.safetensors")
    (OUT / "expected.json").write_text(json.dumps({"weights": weights.tolist(), "scores": scores}) + "\n")
