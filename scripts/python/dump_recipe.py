import json, os, sys, torch
from safetensors.torch import save_file
from transformers import AutoModelForCausalLM, AutoTokenizer

name, traces, folder = sys.argv[1:4]
layers = [int(layer) for layer in sys.argv[4:]]
tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForCausalLM.from_pretrained(name)
hooks = ",".join(f"blocks.{layer}.hook_resid_pre" for layer in layers)
os.makedirs(folder, exist_ok=True)
for row in map(json.loads, open(traces, encoding="utf-8")):
    ids = tokenizer.apply_chat_template(row["messages"], return_dict=True, return_tensors="pt")["input_ids"]
    with torch.no_grad():
        states = model(ids, output_hidden_states=True).hidden_states[:-1]  # The last has the final norm.
    tensors = {"token_ids": ids[0], "hidden_states": torch.stack([states[layer][0] for layer in layers], 1)}
    save_file(tensors, f"{folder}/{row['id']}.safetensors", {"model": name, "hooks": hooks, "label": str(row["label"])})
