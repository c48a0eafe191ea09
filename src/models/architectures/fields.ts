/** Each field of a config is read by its architecture, is known here to change no number, or is refused by name. */
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";

/** Whole names, as regular expressions. */
const HARMLESS = [
  // What the model is, and who saved it.
  "model_type architectures _.* .*_version (model_name|name_or_path) unsloth_.* is_llama_config transformers.js_config",
  // Types and kernels, which are ours to choose.
  "dtype torch_dtype use_bfloat16 torchscript (attn|cache|experts)_implementation use_flash_attention(_2)?",
  "pretraining_tp chunk_size_feed_forward use_cache return_dict output_(attentions|hidden_states|past) is_decoder",
  // Training.
  "initializer_range .*dropout.* .*_pdrop gradient_checkpointing finetuning_task tf_legacy_loss loss_type",
  "keys_to_ignore_at_inference max_sequence_length",
  // Heads that are not run: for classes, and for drafting several tokens.
  "id2label label2id num_labels problem_type summary_.* mtp_.*",
  // Tokens are the tokenizer's, and the other kinds of input are never given.
  ".*_token_(id|ids|index) tokenizer_class (vision|audio)_config .*_tokens_per_image language_model_only",
  // Defaults for generating, which early releases of transformers kept here.
  "task_specific_params prefix (max|min)_length max_new_tokens do_sample temperature top_[kp] typical_p .*_cutoff",
  "early_stopping num_(beams|beam_groups|return_sequences) .*_penalty (encoder_)?no_repeat_ngram_size bad_words_ids",
  "(begin_)?suppress_tokens remove_invalid_values output_scores return_dict_in_generate",
  "num_assistant_tokens(_schedule)? assistant_confidence_threshold (assistant|target)_lookbehind",
];
const HARMLESS_NAME = new RegExp(`^(${HARMLESS.join(" ").replaceAll(" ", "|")})$`);

/** Settings of other architectures, at the value that asks for nothing. */
const NEUTRAL: Readonly<Record<string, unknown>> = {
  is_causal: true,
  is_encoder_decoder: false,
  tie_encoder_decoder: false,
  add_cross_attention: false,
  pruned_heads: {},
  attention_bias: false,
  mlp_bias: false,
  use_sliding_window: false,
  use_mrope: false,
  rope_interleaved: false,
  partial_rotary_factor: 1,
};

/** Unknown fields that the user vouches for. To edit the config instead would change the fingerprint that probes store. */
export const IGNORED_FIELDS_VARIABLE = "TRACESCOPE_IGNORE_CONFIG";

const UNKNOWN = `not supported; if it changes nothing that the model computes, name it in ${IGNORED_FIELDS_VARIABLE}`;

/** For a field of one architecture that changes no number. */
export const harmless = z.unknown().optional();

export function refuseUnknownFields<Schema extends z.ZodObject>(schema: Schema) {
  const isKnown = (key: string, value: unknown) =>
    Object.hasOwn(schema.shape, key) ||
    value === null ||
    HARMLESS_NAME.test(key) ||
    process.env[IGNORED_FIELDS_VARIABLE]?.split(",").some((name) => name.trim() === key) ||
    isDeepStrictEqual(value, NEUTRAL[key]);
  return z.preprocess((config, context) => {
    for (const [key, input] of Object.entries(typeof config === "object" ? (config ?? {}) : {}))
      if (!isKnown(key, input)) context.addIssue({ code: "custom", path: [key], input, message: UNKNOWN });
    return config;
  }, schema);
}
