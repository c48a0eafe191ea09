/** The table of studies: `import { … } from "tracescope/studies"`. Each is an operation that is written on the public API alone. */
export {};
