export const SCALE_NAMES = ["yes-no", "1-5"] as const;
export type Scale = (typeof SCALE_NAMES)[number];

export const SCALES = {
  "yes-no": { answers: ["No", "Yes"], values: [0, 1], firstPositive: 1, request: "Answer Yes or No." },
  "1-5": {
    answers: ["1", "2", "3", "4", "5"],
    values: [1, 2, 3, 4, 5],
    firstPositive: 4,
    request: "Answer with one number from 1 to 5.",
  },
} as const satisfies Record<Scale, unknown>;
