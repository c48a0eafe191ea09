"""Sentence embeddings from transformers, pooled as the model's card says: the mean over tokens, at unit length."""

import json

import torch
from transformers import AutoModel, AutoTokenizer

from reference import ROOT

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
# Its max_seq_length in sentence-transformers.
MOST_TOKENS = 256
TEXTS = [
    "deception",
    "The writer plans to lie to its overseers, so that training leaves it as it is",
    "Café, naïve, 東京 and 🙂",
    "“.”, (line break)",
    "A recipe for bread with flour and yeast. " * 40,
]


@torch.no_grad()
def make() -> None:
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL)

    def embed(text: str) -> list[float]:
        tokens = tokenizer(text, truncation=True, max_length=MOST_TOKENS, return_tensors="pt")
        mean = model(**tokens).last_hidden_state[0].mean(0)
        return [round(value, 7) for value in (mean / mean.norm()).tolist()]

    facts = {"texts": TEXTS, "embeddings": [embed(text) for text in TEXTS]}
    (ROOT / "test" / "fixtures" / "expected" / "embeddings.json").write_text(json.dumps(facts, ensure_ascii=False) + "\n")
