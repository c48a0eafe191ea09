import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout } from "node:timers/promises";

export async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Starts the `vllm` on the PATH, on loopback, and waits until it answers. */
export async function startVllm(given: readonly string[]): Promise<{ origin: string; stop: () => Promise<unknown> }> {
  const port = await findFreePort();
  const env = { ...process.env, VLLM_HOST_IP: "127.0.0.1", VLLM_NO_USAGE_STATS: "1" };
  const child = spawn("vllm", ["serve", ...given, "--host", "127.0.0.1", "--port", String(port)], { env });
  let log = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (bytes: Buffer) => (log = (log + bytes.toString()).slice(-20_000)));
  await once(child, "spawn");
  const closed = once(child, "close");
  const origin = `http://127.0.0.1:${port}`;
  const isUp = () =>
    fetch(`${origin}/health`).then(
      ({ ok }) => ok,
      () => false,
    );
  while (!(await isUp())) {
    if (child.exitCode !== null || child.signalCode) throw new Error(`vLLM did not start:\n${log}`);
    await setTimeout(1000);
  }
  return { origin, stop: () => (child.kill(), closed) };
}
