import { window } from "vscode";
import { problemWithAddress, SERVED_LENS, UNKNOWN_FOLDER } from "../../protocol/endpoint";
import { CheckSettings } from "../../protocol/lsp";
import { approveSending, askForKey } from "../ask/endpoint";
import type { Action } from "../dialogs/actions";
import { describeError, inert, offerRetry, tell } from "../dialogs/messages";
import type { Services } from "../services";
import { switchTo } from "./switch";
import type { VllmServer } from "./vllm-settings";

/** The lens picker's rows. While a server is connected, every lens reads through it. */
export function listVllmActions(services: Services): Action[] {
  const { server, choices } = services;
  const { vllm } = choices.settings;
  const connect = {
    label: "$(remote) Connect to a vLLM Server…",
    detail: "Read a model of any size where it is served, and download no weights",
    run: () => connectToVllm(services),
  };
  if (!vllm) return [connect];
  return [
    {
      label: `${server.status.lens?.name === SERVED_LENS ? "$(check) " : ""}${SERVED_LENS}`,
      description: "The server's own model, at its middle layer",
      detail: inert(`Every lens reads through ${vllm}`),
      run: () => switchTo(services, SERVED_LENS),
    },
    connect,
    {
      label: "$(debug-disconnect) Disconnect from the vLLM Server",
      detail: "Read on this machine again",
      run: () => (choices.disconnectFromVllm(), server.reconfigure()),
    },
  ];
}

/** The server is checked first, so that one which cannot be read leaves the present lens in use. */
async function connectToVllm(services: Services, earlier?: VllmServer): Promise<void> {
  const { server, choices, vllm: settings } = services;
  const box = (step: number) => ({ title: `Connect to a vLLM Server (${step} of 2)`, ignoreFocusOut: true });
  const typed = await window.showInputBox({
    ...box(1),
    prompt: 'The address of a server that was started with "pip install vllm-lens" and "vllm serve MODEL".',
    value: (earlier ?? settings.current)?.vllm ?? "http://localhost:8000/v1",
    validateInput: problemWithAddress,
  });
  if (typed === undefined) return;
  const vllm = typed.trim();
  const key = await askForKey(box(2), vllm === earlier?.vllm ? earlier.vllmKey : await settings.findKey(vllm));
  if (key === undefined || !(await approveSending("every trace that you open or score here", vllm))) return;
  const given = { vllm, vllmKey: key || undefined };
  const check = (model?: string) =>
    server.client.sendRequest(CheckSettings, { ...choices.settingsFor(SERVED_LENS, given), model, extraProbes: [] });
  let model: string | undefined;
  try {
    const lens = await check().catch(async (error: unknown) => {
      if (!describeError(error).includes(UNKNOWN_FOLDER)) throw error;
      model = await askForModel();
      return model ? check(model) : undefined;
    });
    if (!lens) return;
    await settings.save(given);
    choices.connectToVllm(model);
    tell(`Traces are now read by ${lens.shortModel} at ${lens.hook}, on ${new URL(vllm).host}.`);
  } catch (error) {
    return offerRetry(error, "Change the Answers", () => connectToVllm(services, given));
  }
  await server.reconfigure();
}

async function askForModel(): Promise<string | undefined> {
  const typed = await window.showInputBox({
    title: "Connect to a vLLM Server",
    prompt: `The server loaded ${UNKNOWN_FOLDER}. Give the model's Hugging Face id, or the full path of a folder with its config and tokenizer.`,
    ignoreFocusOut: true,
  });
  return typed?.trim();
}
