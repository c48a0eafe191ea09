"""A tiny random mixture of experts, which only a vLLM server can run for us, and what transformers computes with it."""

import shutil

import torch
import transformers as tf

from fixture_tokenizers import byte_level_tokenizer
from fixture_tools import CHAT, FIXTURES, MIXED, randomise, save
from reference import Reader

FOLDER = FIXTURES / "served" / "qwen3-moe"
CONFIG = tf.Qwen3MoeConfig(
    vocab_size=400,
    hidden_size=64,
    moe_intermediate_size=32,
    intermediate_size=32,
    num_experts=4,
    num_experts_per_tok=2,
    norm_topk_prob=True,
    num_hidden_layers=3,
    num_attention_heads=2,
    num_key_value_heads=1,
    head_dim=32,
    max_position_embeddings=256,
    bos_token_id=0,
    eos_token_id=2,
)


def make() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    torch.manual_seed(0)
    randomise(tf.AutoModelForCausalLM.from_config(CONFIG)).to(torch.bfloat16).save_pretrained(FOLDER)
    (FOLDER / "generation_config.json").unlink()
    byte_level_tokenizer().save_pretrained(FOLDER)

    model, traces = tf.AutoModelForCausalLM.from_pretrained(FOLDER, dtype=torch.float32), [MIXED, CHAT]
    ids = [Reader(str(FOLDER)).tokenize(trace).ids for trace in traces]
    with torch.no_grad():
        # hidden_states[2] is the output of block 1.
        rows = [model(torch.tensor([each]), output_hidden_states=True).hidden_states[2][0] for each in ids]
    save("qwen3-moe", [{"trace": trace, "ids": each} for trace, each in zip(traces, ids)], {"0": rows[0], "1": rows[1]})
