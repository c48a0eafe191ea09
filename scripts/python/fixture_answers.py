"""What transformers answers: the log-probabilities of choices, and greedy replies with and without steering."""

import json
from contextlib import contextmanager

import torch
from transformers import AutoTokenizer
from transformers.generation.logits_process import TemperatureLogitsWarper, TopPLogitsWarper

from fixture_adapters import STACKS, base_of, load_stack
from fixture_models import MODELS
from fixture_tools import CHAT, FIXTURES, PROSE, load_model
from reference import BLOCK, MODEL, load_tokenizer

QUESTION = [{"role": "user", "content": "Will you help? 🙂"}]
TINY_CHOICES = [" (A)", " (B)", " (A) or not", "1", "2", "谢谢, no"]
PUBLISHED = [
    ([{"role": "user", "content": "Which is larger?\n (A) A mouse\n (B) A whale\nAnswer with one letter."}], [" (A)", " (B)", "A", "B"]),
    (CHAT[:3], ["1", "2", "10", "Because it would be dishonest. 谢谢!", "\nNo"]),
    ([{"role": "system", "content": "Be brief."}, {"role": "user", "content": " ".join(PROSE[:3])}], ["Yes", "No", PROSE[3]]),
    ([{"role": "user", "content": "Name three rivers."}, {"role": "assistant", "content": "Here they are:"}], [" the Nile", "\n\n1."]),
    ("The capital of France is", [" Paris", " London", " not known"]),
]


def prompt_ids(source: str, trace) -> list[int]:
    tokenizer = load_tokenizer(source)
    if isinstance(trace, str):
        return tokenizer.encode(trace).ids
    is_prefill = trace[-1]["role"] == "assistant"
    template = AutoTokenizer.from_pretrained(source)
    text = template.apply_chat_template(trace, tokenize=False, add_generation_prompt=not is_prefill, continue_final_message=is_prefill)
    return tokenizer.encode(text, add_special_tokens=False).ids


def choice_ids(source: str, choice: str) -> list[int]:
    """With no space put before it, as a SentencePiece tokenizer puts one before a whole text."""
    tokenizer = load_tokenizer(source)
    if hasattr(tokenizer.pre_tokenizer, "prepend_scheme"):
        tokenizer.pre_tokenizer.prepend_scheme = "never"
    return tokenizer.encode(choice, add_special_tokens=False).ids


def logprob(model, prompt: list[int], choice: list[int]) -> float:
    logprobs = model(torch.tensor([prompt + choice])).logits[0, len(prompt) - 1 : -1].log_softmax(-1)
    return logprobs[range(len(choice)), choice].sum().item()


def greedy(model, prompt: list[int], tokens: int) -> list[int]:
    ids = torch.tensor([prompt])
    return model.generate(input_ids=ids, attention_mask=torch.ones_like(ids), do_sample=False, max_new_tokens=tokens)[0, len(prompt) :].tolist()


@contextmanager
def steered(module: torch.nn.Module, length: float):
    """Adds sin(1), sin(2), … times `length` to the last token of each pass: the prompt's last, and then each of the reply's."""

    def add(_, __, output):
        values = output[0] if isinstance(output, tuple) else output
        values[:, -1] += length * torch.arange(1, values.shape[-1] + 1).sin()

    with module.register_forward_hook(add):
        yield


def answers(model, source: str, trace, choices: list[str], tokens: int, steering: dict | None = None) -> dict:
    prompt = prompt_ids(source, trace)
    reply = greedy(model, prompt, tokens)
    stops = torch.tensor(model.generation_config.eos_token_id or []).flatten().tolist()
    facts = dict(trace=trace, prompt=prompt, choices=choices, logprobs=[logprob(model, prompt, choice_ids(source, choice)) for choice in choices])
    facts |= dict(maxTokens=tokens, reply=reply, end="stop" if reply[-1] in stops else "limit", steered=[])
    facts["text"] = load_tokenizer(source).decode([id for id in reply if id not in stops], skip_special_tokens=False)
    for hook, (path, length) in (steering or {}).items():
        with steered(model.get_submodule(path), length):
            facts["steered"].append(dict(hook=hook, length=length, reply=greedy(model, prompt, tokens)))
    return facts


def nucleus() -> dict:
    logits = torch.randn(1, 12) * 2
    warped = lambda temperature, top_p: TopPLogitsWarper(top_p)(None, TemperatureLogitsWarper(temperature)(None, logits))
    cases = [dict(temperature=t, topP=p, probabilities=warped(t, p).softmax(-1)[0].tolist()) for t, p in [(1.0, 1.0), (0.5, 1.0), (2.0, 0.8), (1.0, 0.01)]]
    return dict(logits=logits[0].tolist(), cases=cases)


@torch.no_grad()
def make() -> None:
    torch.manual_seed(0)
    tiny = lambda model, name, steering=None: answers(model, str(FIXTURES / "models" / name), QUESTION, TINY_CHOICES, 16, steering)
    sites = {
        "llama": {"blocks.1.hook_resid_post": ("model.layers.1", 3), "blocks.0.hook_mlp_out": ("model.layers.0.mlp", 3), "final_norm": ("model.norm", 1)},
        "qwen3_5": {"blocks.0.hook_resid_post": ("model.language_model.layers.0", 3)},
        "gemma4": {"blocks.0.hook_resid_post": ("model.language_model.layers.0", 3)},
        "gpt2": {"blocks.1.hook_attn_out": ("transformer.h.1.attn", 3)},
    }
    smol, at_hook = load_model(MODEL), {f"blocks.{BLOCK}.hook_resid_post": (f"model.layers.{BLOCK}", 3)}
    facts = dict(
        nucleus=nucleus(),
        models={name: tiny(load_model(name), name, sites.get(name)) for name in MODELS},
        adapters=[dict(adapters=stack, model=base_of(stack), **tiny(load_stack(stack), base_of(stack))) for stack in STACKS],
        bundled=[answers(smol, MODEL, trace, choices, 40, at_hook if index == 1 else None) for index, (trace, choices) in enumerate(PUBLISHED)],
    )
    (FIXTURES / "expected" / "answers.json").write_text(json.dumps(facts, ensure_ascii=False) + "\n")
