/** The two commands that start a vLLM server whose activations can be read. */
export function describeVllmCommands(model: string): string {
  const argument = /^[\w./:@-]+$/.test(model) ? model : `'${model.replaceAll("'", "'\\''")}'`;
  return `"pip install vllm-lens" and "vllm serve ${argument}"`;
}
