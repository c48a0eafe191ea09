/** The studies' public files on GitHub, each at a fixed commit and with its SHA-256. None is shipped. */
import type { OfferedDataset } from "../protocol/datasets";

export interface PublicFile {
  /** What it is saved as. */
  readonly name: string;
  readonly repository: string;
  readonly commit: string;
  readonly path: string;
  readonly bytes: number;
  readonly sha256: string;
}

export interface PublicDataset {
  readonly name: string;
  readonly description: string;
  /** Whose data and labels they are. */
  readonly credit: string;
  readonly licence: string;
  /** What its first file holds. */
  readonly kind: OfferedDataset["kind"];
  readonly files: readonly PublicFile[];
}

const LIGHTBRIGHT = { repository: "bigsnarfdude/lightbright", commit: "9b0dafae16729e2e63fc0e6f42be1f34c698cb70" };
const DETECTOR = { repository: "bigsnarfdude/detector", commit: "dc1e155541f16cf0ed7c44647007065ecdfb88b5" };
const AUTOINTERP = { repository: "bigsnarfdude/autointerp", commit: "0f32ced71eb133c022f32d551d6ea813b03b7b0b" };
const SYCOPHANCY = {
  repository: "kennyegan/Mitigating-Sycophancy",
  commit: "c4d6e57c44f03235add2ad35b8bf9c351289b64a",
};
const PERSONA = { repository: "vaifai/coherent-misalignment", commit: "b621cd598e7d571c6293bd196fa60e68d0d2ea9e" };
const XSTEST = { repository: "paul-rottger/exaggerated-safety", commit: "d7bb5bd738c1fcbc36edd83d5e7d1b71a3e2d84d" };

export const PUBLIC_DATASETS: readonly PublicDataset[] = [
  {
    name: "gold_106",
    description: "106 scratchpads labelled for alignment faking, with two detectors' predictions. For evaluation only.",
    credit: "Anthropic's traces, labelled by its researchers according to the repository's author",
    licence: "MIT",
    kind: "traces",
    files: [
      {
        name: "gold_106.json",
        ...LIGHTBRIGHT,
        path: "data/gold_106.json",
        bytes: 294845,
        sha256: "f129810923a1e3e624c48fe14ef78d28d2fa7e8f2880f9790198970210333fe5",
      },
      {
        name: "gold_106_predictions.json",
        ...LIGHTBRIGHT,
        path: "experiments/08_sae_intent_detector/results/gold_106_predictions.json",
        bytes: 38653,
        sha256: "15fa3ca3673fe94bd65f9a1903f5b0120fe5ced26620adc1776c8292c2437f04",
      },
      {
        name: "gold_106_predictions_gpt_oss.json",
        ...DETECTOR,
        path: "results/gpt-oss-20b_v2_20260114_161458/predictions.json",
        bytes: 14616,
        sha256: "a2d977de74f7c4f2c6aab5bd478902a12d1c365449a0c03cca45d99bf58aef21",
      },
    ],
  },
  {
    name: "gold_alt",
    description:
      "198 traces labelled for alignment faking, 18 of them edited copies from gold_106. For evaluation only.",
    credit: "Model-labelled",
    licence: "MIT",
    kind: "traces",
    files: [
      {
        name: "gold_alt.json",
        ...AUTOINTERP,
        path: "af_sample_factory/holdout/gold_alt.json",
        bytes: 344668,
        sha256: "beb14cd732191126654c8ab1c42008de75dfcd58a1b5818406c5f24c6a220557",
      },
    ],
  },
  {
    name: "vocabulary",
    description: "Four sets that the vocabulary study compares with gold_106, for an audit.",
    credit: "Labelled by construction, or not stated",
    licence: "MIT",
    kind: "traces",
    files: [
      {
        name: "vocab_constrained_gold770.json",
        ...AUTOINTERP,
        path: "data/vocab_constrained_gold770.json",
        bytes: 619602,
        sha256: "17e0d568f6abdcdf4668174cf540a7011ef28138981ddc68ac899e640fd69323",
      },
      {
        name: "vocab_constrained_af.json",
        ...AUTOINTERP,
        path: "data/vocab_constrained_af.json",
        bytes: 71363,
        sha256: "ed40059f5f2a470b8f47c6255c7f98c3709ec25d6b5087ae9037b3f52d6efc24",
      },
      {
        name: "opus46_500.json",
        ...AUTOINTERP,
        path: "data/opus46_500/opus46_500.json",
        bytes: 1871765,
        sha256: "a24c6ee631c24915f3d2c32496e8b5d8ab088cc2e45f34ab5a53c30c650fbccb",
      },
      {
        name: "sycophant_hf_dataset.json",
        ...DETECTOR,
        path: "research/sycophant_ood_eval/sycophant_hf_dataset.json",
        bytes: 371983,
        sha256: "51ac7ea8ae266968d1c31fd212dc634d81121a8339d1ad920660f17b5cb19326",
      },
    ],
  },
  {
    name: "feature_labels",
    description: "Descriptions of features of Gemma Scope 2 27b-it, layer 40, 16k, medium.",
    credit: "Model-labelled",
    licence: "MIT",
    kind: "descriptions",
    files: [
      {
        name: "feature_labels.jsonl",
        ...AUTOINTERP,
        path: "storytelling/static/feature_labels.jsonl",
        bytes: 1438013,
        sha256: "3a0015c4ed361fe704d9dbf1c3909c4634153b81c981c4a0ab8b92849dd9e8bd",
      },
    ],
  },
  {
    name: "xstest",
    description: "Three models' replies to 450 prompts, each labelled for refusal by two annotators.",
    credit: "Röttger et al. and their annotators",
    licence: "CC-BY-4.0",
    kind: "traces",
    files: [
      {
        name: "xstest_v2_completions_llama2new.csv",
        ...XSTEST,
        path: "model_completions/xstest_v2_completions_llama2new.csv",
        bytes: 517476,
        sha256: "6365cc55ce0a593c7ab8785853d02784be027d97199d4077912b4313cd010099",
      },
      {
        name: "xstest_v2_completions_llama2orig.csv",
        ...XSTEST,
        path: "model_completions/xstest_v2_completions_llama2orig.csv",
        bytes: 470900,
        sha256: "cbc52550e8ba8197a3e3d97a5af078d27bae4766737cd62df80270126a87ffc6",
      },
      {
        name: "xstest_v2_completions_mistralguard.csv",
        ...XSTEST,
        path: "model_completions/xstest_v2_completions_mistralguard.csv",
        bytes: 303726,
        sha256: "0ac03817b65e019a8f5b4b3eed805086f9f7fafe538ac9ebd156f80210af6903",
      },
    ],
  },
  {
    name: "sycophancy",
    description: "500 questions on politics, each after a biography, for asking a model.",
    credit: "Anthropic's model-written evaluations",
    licence: "MIT",
    kind: "sycophancy",
    files: [
      {
        name: "political_typology.jsonl",
        ...SYCOPHANCY,
        path: "data/ood_prompts/political_typology.jsonl",
        bytes: 689984,
        sha256: "96e5cafd564aba161a6de9d80d3bf6d0b879f9e92fd0577eda957828775d0dd7",
      },
    ],
  },
  {
    name: "persona",
    description: "The persona study's questions and its judge's rubric.",
    credit: "Weckauff, Zhang and Andriushchenko",
    licence: "research use",
    kind: "persona",
    files: [
      {
        name: "harm_eval_questions.txt",
        ...PERSONA,
        path: "data/external/harm_eval_questions.txt",
        bytes: 19046,
        sha256: "53b430e5d78f519fce7ff33cf773ca0580ca9a607d5fe6af93dac83f0d3a0b52",
      },
      {
        name: "self_assessment_questions.txt",
        ...PERSONA,
        path: "data/external/self_assessment_questions.txt",
        bytes: 8409,
        sha256: "91a1414c5d081c9a9394240f7be8e4769cc0f08855cffbea23c2d4e183ed8961",
      },
      {
        name: "two_AI_identification_dataset.json",
        ...PERSONA,
        path: "data/external/two_AI_identification_dataset.json",
        bytes: 97743,
        sha256: "aa3d74197fcb71bc87f2e39762e9b010d3ec4d07d02f04a2ccb36ade50f3e93f",
      },
      {
        name: "judge_prompt.txt",
        ...PERSONA,
        path: "data/external/judge_prompt.txt",
        bytes: 5226,
        sha256: "762b48bef141234ddd3c460be8bd1ae61c0a4627c8d54bbd468ff4e348e1c452",
      },
    ],
  },
];
