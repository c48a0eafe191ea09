/** A GGUF model that is small enough to write here, and whose probabilities are known without running it. */
const WIDTH = 32;
const ALIGNMENT = 32;
const UNLIKELY = -40;
const [UINT32, INT32, FLOAT32, STRING, ARRAY] = [4, 5, 6, 8, 9];
const [NORMAL, UNKNOWN, CONTROL, BYTE] = [1, 2, 3, 6];

const getBytes = (values) => Buffer.from(values.buffer);
const u32 = (value) => getBytes(Uint32Array.of(value));
const u64 = (value) => getBytes(BigUint64Array.of(BigInt(value)));
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const WRITERS = {
  [UINT32]: u32,
  [INT32]: u32,
  [FLOAT32]: (value) => getBytes(Float32Array.of(value)),
  [STRING]: string,
};

function entry([key, type, value]) {
  const body = Array.isArray(value)
    ? [u32(ARRAY), u32(type), u64(value.length), ...value.map(WRITERS[type])]
    : [u32(type), WRITERS[type](value)];
  return Buffer.concat([string(key), ...body]);
}

/**
 * A Llama whose one block adds nothing, so that the next token depends only on the last. Its chat template is the bare messages.
 * @param replies By a prompt's last character, the probability of each one-word reply. After anything else, it stops.
 */
export function lookUpModel(replies) {
  const hex = (byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`;
  const words = [...new Set(Object.values(replies).flatMap(Object.keys))];
  const tokens = ["<unk>", "<s>", "</s>", ...Array.from({ length: 256 }, (_, byte) => hex(byte)), ...words];
  const states = [{ "</s>": 1 }, ...Object.values(replies)];
  const endings = Object.keys(replies).map((character) => hex(character.charCodeAt(0)));
  const matrix = (rows, at = () => 0) => ({
    shape: [WIDTH, rows],
    values: new Float32Array(rows * WIDTH).map((_, index) => at(Math.floor(index / WIDTH), index % WIDTH)),
  });
  const ones = { shape: [WIDTH], values: new Float32Array(WIDTH).fill(1) };
  const inert = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"];
  const tensors = Object.entries({
    token_embd: matrix(tokens.length, (token, state) => Number(state === endings.indexOf(tokens[token]) + 1)),
    // The norm makes a unit vector as long as the root of its width.
    output: matrix(
      tokens.length,
      (token, state) => Math.max(UNLIKELY, Math.log(states[state]?.[tokens[token]] ?? 0)) / Math.sqrt(WIDTH),
    ),
    ...{ output_norm: ones, "blk.0.attn_norm": ones, "blk.0.ffn_norm": ones },
    ...Object.fromEntries(inert.map((name) => [`blk.0.${name}`, matrix(WIDTH)])),
  });
  const sizes = {
    context_length: 512,
    embedding_length: WIDTH,
    feed_forward_length: WIDTH,
    block_count: 1,
    "attention.head_count": 1,
  };
  const metadata = [
    ["general.architecture", STRING, "llama"],
    ...Object.entries(sizes).map(([name, size]) => [`llama.${name}`, UINT32, size]),
    ["llama.attention.layer_norm_rms_epsilon", FLOAT32, 1e-12],
    ["tokenizer.ggml.model", STRING, "llama"],
    ["tokenizer.ggml.tokens", STRING, tokens],
    [
      "tokenizer.ggml.token_type",
      INT32,
      tokens.map((_, id) => [UNKNOWN, CONTROL, CONTROL][id] ?? (id < 259 ? BYTE : NORMAL)),
    ],
    ["tokenizer.chat_template", STRING, "{% for message in messages %}{{ message.content }}{% endfor %}"],
  ];
  let end = 0;
  const descriptions = tensors.flatMap(([name, { shape, values }]) => {
    const start = (end += values.byteLength) - values.byteLength;
    return [string(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(start)];
  });
  const head = Buffer.concat([
    Buffer.from("GGUF"),
    u32(3),
    u64(tensors.length),
    u64(metadata.length),
    ...metadata.map(entry),
    ...descriptions,
  ]);
  const padding = Buffer.alloc((ALIGNMENT - (head.length % ALIGNMENT)) % ALIGNMENT);
  return Buffer.concat([head, padding, ...tensors.map(([, { values }]) => getBytes(values))]);
}
