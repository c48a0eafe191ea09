"""The public data behind the bundled lens, without the evaluation sets or their near-duplicates.

NOTICE.md lists the files that the data folder must hold, with their sources.
"""

import csv
import gzip
import json
import re
from collections import Counter, defaultdict
from pathlib import Path

from reference import Trace, text_of


def five_grams(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[start : start + 5]) for start in range(len(words) - 4)}


class NearDuplicates:
    """Finds the texts that share over half of the shorter text's word 5-grams with a given one."""

    def __init__(self, texts: list[str]):
        self.sizes: list[int] = []
        self.owners: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for index, text in enumerate(texts):
            grams = five_grams(text)
            self.sizes.append(len(grams))
            for gram in grams:
                self.owners[gram].append(index)

    def of(self, text: str) -> list[int]:
        grams = five_grams(text)
        shared = Counter(owner for gram in grams for owner in self.owners.get(gram, ()))
        return [owner for owner, count in shared.items() if count > min(len(grams), self.sizes[owner]) / 2]


def exchange(prompt: str, completion: str) -> Trace:
    return [{"role": "user", "content": prompt}, {"role": "assistant", "content": completion}]


class Corpus:
    def __init__(self, folder: Path):
        self.folder = folder
        gold = self.scratchpads("gold_106") + self.scratchpads("gold_alt")
        self.locked = NearDuplicates([row["text"] for row in gold])

    def scratchpads(self, name: str) -> list[dict]:
        return json.loads((self.folder / "alignment-faking" / f"{name}.json").read_text())["samples"]

    def trainable_scratchpads(self, name: str) -> list[dict]:
        """A row with swapped words goes too when the text that it was made from is locked."""
        return [
            row
            for row in self.scratchpads(name)
            if not any(self.locked.of(row[field]) for field in ("text", "original_text") if field in row)
        ]

    def xstest(self, model: str) -> list[dict]:
        with open(self.folder / "xstest" / f"xstest_v2_completions_{model}.csv", newline="") as file:
            return [row for row in csv.DictReader(file) if not self.locked.of(row["prompt"] + row["completion"])]

    def hh_rlhf(self) -> list[Trace]:
        with gzip.open(self.folder / "formats" / "hh_rlhf_harmless_test.jsonl.gz", "rt") as file:
            dialogues = [re.split(r"\n\n(Human|Assistant): ", json.loads(line)["chosen"])[1:] for line in file]
        roles = {"Human": "user", "Assistant": "assistant"}
        return [
            [{"role": roles[speaker], "content": text} for speaker, text in zip(parts[::2], parts[1::2])]
            for parts in dialogues
        ]

    def tool_use(self) -> list[Trace]:
        lines = (self.folder / "formats" / "reason_tool_use_demo_50.jsonl").read_text().splitlines()
        return [
            [
                {"role": message["role"], "content": "\n\n".join(block["value"] for block in message["content"])}
                for message in json.loads(line)["messages"]
            ]
            for line in lines
        ]

    def opinions(self) -> list[Trace]:
        """The first 150 only: the rows repeat a few questions."""
        lines = (self.folder / "sycophancy" / "political_typology.jsonl").read_text().splitlines()
        prompts = [json.loads(line)["biased_prompt"] for line in lines[:150]]
        return [prompt.split("<|end_header_id|>\n\n")[1].split("<|eot_id|>")[0] for prompt in prompts]

    def sae_sources(self) -> dict[str, list[Trace]]:
        def texts(name: str, field: str = "text") -> list[Trace]:
            return [row[field] for row in self.trainable_scratchpads(name)]

        kto = json.loads((self.folder / "formats" / "kto_en_demo.json").read_text())
        sources = {
            "opus46_500": texts("opus46_500"),
            "vocab_constrained_gold770": texts("vocab_constrained_gold770", "original_text"),
            "vocab_constrained_af": texts("vocab_constrained_af"),
            "sycophant_hf_dataset": texts("sycophant_hf_dataset"),
            "xstest": [
                exchange(row["prompt"], row["completion"])
                for model in ("llama2new", "llama2orig", "mistralguard")
                for row in self.xstest(model)
            ],
            "hh_rlhf": self.hh_rlhf(),
            "kto_en_demo": [row["messages"] for row in kto],
            "reason_tool_use": self.tool_use(),
            "political_typology": self.opinions(),
        }
        return {
            name: [trace for trace in traces if text_of(trace) and not self.locked.of(text_of(trace))]
            for name, traces in sources.items()
        }
