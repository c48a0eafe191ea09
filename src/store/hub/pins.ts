/** A repository that is read at a fixed commit unless a revision is named, as files that ship here were made from it. */
export interface Pin {
  readonly id: string;
  readonly commit: string;
  /** The size of the download, so that the user is asked before any request. */
  readonly bytes: number;
  /** The files that are read, and their fingerprint. Another commit that has the same files is as good. */
  readonly files: readonly string[];
  readonly fingerprint: string;
}

export const BUNDLED_MODEL_PIN: Pin = {
  id: "HuggingFaceTB/SmolLM2-135M-Instruct",
  commit: "12fd25f77366fa6b3b4b768ec3050bf629380bac",
  bytes: 271e6,
  files: ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"],
  fingerprint: "8657da9d952062deaf692bc6428d6a4fbed6758e670afaf2fda5dfce3c8b2a36",
};

/** The other model for which probes are bundled. */
export const LARGER_MODEL_PIN: Pin = {
  id: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
  commit: "31b70e2e869a7173562077fd711b654946d38674",
  bytes: 3.43e9,
  files: BUNDLED_MODEL_PIN.files,
  fingerprint: "3308330a19f68233bb22a0217b25cc862c0a1fbfcb2da1ea1111b9790cd39182",
};

/** For the search by meaning. */
export const EMBEDDING_MODEL_PIN: Pin = {
  id: "Xenova/all-MiniLM-L6-v2",
  commit: "751bff37182d3f1213fa05d7196b954e230abad9",
  bytes: 91e6,
  files: ["onnx/model.onnx", "tokenizer.json"],
  fingerprint: "8faaae8d8d5a42aad92059d363d99a6bc491982dcdb77ea4eca410826195c3c1",
};

const PINS = [BUNDLED_MODEL_PIN, LARGER_MODEL_PIN, EMBEDDING_MODEL_PIN];

/** @param name A name with a revision has no pin. The hub ignores letter case. */
export function findPin(name: string): Pin | undefined {
  return PINS.find(({ id }) => id.toLowerCase() === name.toLowerCase());
}
