"""Tiny random checkpoints of every architecture, and what transformers computes at their hooks."""

import shutil

import torch
import transformers as tf

from fixture_tokenizers import byte_level_tokenizer, sentencepiece_tokenizer
from fixture_tools import CHAT, FIXTURES, MIXED, PROSE, choose_class, load_model, randomise, read_in_windows, save
from reference import Reader

HOOK = "blocks.1.hook_resid_post"
SHAPE = dict(vocab_size=400, hidden_size=32, intermediate_size=48, num_hidden_layers=3, max_position_embeddings=96, bos_token_id=0, eos_token_id=2)
GROUPED = dict(**SHAPE, num_attention_heads=4, num_key_value_heads=2)
LLAMA3_ROPE = dict(rope_type="llama3", factor=4.0, low_freq_factor=1.0, high_freq_factor=4.0, original_max_position_embeddings=48, rope_theta=2000.0)
LINEAR_ROPE = dict(rope_type="linear", factor=2.0, rope_theta=500.0)
GEMMA3 = dict(
    **GROUPED,
    head_dim=16,
    sliding_window=7,
    query_pre_attn_scalar=11,
    layer_types=["sliding_attention", "full_attention", "sliding_attention"],
    rope_parameters=dict(full_attention=LINEAR_ROPE, sliding_attention=dict(rope_type="default", rope_theta=100.0)),
)
VISION = dict(hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=1, image_size=8, patch_size=4)
YARN_ROPE = dict(rope_type="yarn", factor=4.0, original_max_position_embeddings=24, beta_fast=2, beta_slow=0.1, rope_theta=300.0)
SLIDING, FULL, LINEAR = "sliding_attention", "full_attention", "linear_attention"
NARROW = GROUPED | dict(intermediate_size=16, num_attention_heads=2, num_key_value_heads=1, pad_token_id=None, tie_word_embeddings=True)
QWEN3_5 = dict(**NARROW, head_dim=16, linear_num_key_heads=2, linear_num_value_heads=4, linear_key_head_dim=16, linear_value_head_dim=8)
QWEN3_5_VISION = dict(depth=1, hidden_size=4, intermediate_size=4, num_heads=1, patch_size=1, out_hidden_size=32, num_position_embeddings=4)
GEMMA4 = dict(
    **NARROW | dict(pad_token_id=0),
    head_dim=8,
    global_head_dim=16,
    sliding_window=7,
    final_logit_softcapping=3.0,
    rope_parameters={FULL: dict(rope_type="proportional", partial_rotary_factor=0.5, rope_theta=500.0), SLIDING: dict(rope_type="default", rope_theta=100.0)},
)
# As in Gemma 4 E2B, and then as in the 12B and 31B models.
GEMMA4_SMALL = GEMMA4 | dict(num_hidden_layers=4, layer_types=[SLIDING, FULL] * 2, num_kv_shared_layers=2, use_double_wide_mlp=True, hidden_size_per_layer_input=16, vocab_size_per_layer_input=400)
GEMMA4_LARGE = GEMMA4 | dict(layer_types=[SLIDING, FULL, FULL], num_key_value_heads=2, num_global_key_value_heads=1, attention_k_eq_v=True)
GPT2 = dict(vocab_size=400, n_embd=32, n_layer=3, n_head=2, n_positions=96, bos_token_id=0, eos_token_id=0)

MODELS = {
    "llama": (tf.LlamaConfig(**GROUPED, head_dim=16), torch.bfloat16),
    "llama-biased": (tf.LlamaConfig(**SHAPE, num_attention_heads=4, attention_bias=True, mlp_bias=True, rope_parameters=LINEAR_ROPE), torch.float32),
    "llama-3": (tf.LlamaConfig(**SHAPE, num_attention_heads=2, num_key_value_heads=1, rms_norm_eps=0.01, rope_parameters=LLAMA3_ROPE), torch.float16),
    "mistral": (tf.MistralConfig(**GROUPED, head_dim=12, sliding_window=9), torch.bfloat16),
    "qwen2": (tf.Qwen2Config(**GROUPED, use_sliding_window=True, sliding_window=10, max_window_layers=1), torch.bfloat16),
    "qwen3": (tf.Qwen3Config(**GROUPED, head_dim=16), torch.bfloat16),
    "gemma2": (tf.Gemma2Config(**GROUPED, head_dim=16, sliding_window=8, query_pre_attn_scalar=5, attn_logit_softcapping=1.5), torch.bfloat16),
    "gemma3-text": (tf.Gemma3TextConfig(**GEMMA3), torch.bfloat16),
    "gemma3": (tf.Gemma3Config(text_config=GEMMA3, vision_config=VISION, mm_tokens_per_image=4), torch.bfloat16),
    "gpt2": (tf.GPT2Config(**GPT2, n_inner=48, scale_attn_by_inverse_layer_idx=True), torch.float32),
    "gpt-neox": (tf.GPTNeoXConfig(**SHAPE, num_attention_heads=2, rotary_pct=0.5, rotary_emb_base=300), torch.float16),
    "gpt-neox-serial": (tf.GPTNeoXConfig(**SHAPE, num_attention_heads=2, rotary_pct=1.0, use_parallel_residual=False), torch.float16),
    "smollm3": (tf.SmolLM3Config(**NARROW, no_rope_layer_interval=2, use_sliding_window=True, sliding_window=9, rope_parameters=dict(YARN_ROPE)), torch.bfloat16),
    "olmo3": (tf.Olmo3Config(**NARROW | dict(num_attention_heads=4, num_key_value_heads=2), sliding_window=8, layer_types=[SLIDING, FULL, SLIDING], rope_scaling=YARN_ROPE | dict(attention_factor=1.3)), torch.bfloat16),
    "qwen3_5": (tf.Qwen3_5Config(text_config=QWEN3_5 | dict(layer_types=[LINEAR, LINEAR, FULL]), vision_config=QWEN3_5_VISION, tie_word_embeddings=True), torch.bfloat16),
    "qwen3_5-text": (tf.Qwen3_5TextConfig(**QWEN3_5, full_attention_interval=2, rope_parameters=YARN_ROPE | dict(partial_rotary_factor=0.5, truncate=False)), torch.bfloat16),
    "gemma4": (tf.Gemma4Config(text_config=GEMMA4_SMALL), torch.bfloat16),
    "gemma4-unified": (tf.Gemma4UnifiedConfig(text_config=GEMMA4_LARGE), torch.bfloat16),
}
WITH_BOS = ("llama-3", "gemma3")
HOOK_ROWS_STEP = 9


def make() -> None:
    shutil.rmtree(FIXTURES / "models", ignore_errors=True)
    for name, (config, dtype) in MODELS.items():
        torch.manual_seed(0)
        folder, has_bos = FIXTURES / "models" / name, name in WITH_BOS
        randomise(choose_class(config).from_config(config)).to(dtype).save_pretrained(folder, max_shard_size="30KB" if has_bos else "1GB")
        (folder / "generation_config.json").unlink()
        (sentencepiece_tokenizer() if has_bos else byte_level_tokenizer()).save_pretrained(folder)

        model, traces = load_model(name), [f"{MIXED}<think> {PROSE[2][:230]}", CHAT]
        tokens = [Reader(str(folder)).tokenize(trace) for trace in traces]
        rows = [read_in_windows(model, each.ids, 1, [1] * has_bos) for each in tokens]
        facts = [{"trace": trace, "ids": each.ids, "scored": each.scored.tolist()} for trace, each in zip(traces, tokens)]
        hooks = {hook: values[::HOOK_ROWS_STEP] for hook, values in rows[0].items()}
        save(name, facts, {"0": rows[0][HOOK], "1": rows[1][HOOK], **hooks})
