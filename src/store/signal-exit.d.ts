declare module "signal-exit" {
  /** Calls back as the process ends, by a signal too. Returns a function that removes the callback. */
  export default function onExit(callback: () => void): () => void;
}
