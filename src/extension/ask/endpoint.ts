import { ConfigurationTarget, type InputBoxOptions, type SecretStorage, window, workspace } from "vscode";
import { describeSending, type Endpoint, isOnThisMachine, problemWithAddress } from "../../protocol/endpoint";

const SECTION = "tracescope.endpoint";

/** The endpoint in the user's own settings. Their scope is the machine, so no workspace can set them. */
export class EndpointSettings {
  constructor(private readonly secrets: SecretStorage) {}

  /** Without its key. */
  get current(): Endpoint | undefined {
    const settings = workspace.getConfiguration(SECTION);
    const text = (name: string) => settings.get<string>(name)?.trim() || undefined;
    const count = (name: string) => {
      const value = settings.get<unknown>(name);
      return typeof value === "number" && value >= 1 ? Math.floor(value) : undefined;
    };
    const url = text("url");
    if (!url) return undefined;
    const [concurrency, timeoutSeconds, answerTokens] = ["concurrency", "timeout", "answerTokens"].map(count);
    return { url, model: text("model"), concurrency, timeoutSeconds, answerTokens };
  }

  /**
   * The endpoint with its key, once the user has agreed to what leaves the machine. Undefined where they decline.
   * @param what Such as "the text of 106 traces".
   */
  async approve(what: string): Promise<Endpoint | undefined> {
    const endpoint = this.current ?? (await this.setUp());
    if (!endpoint) return undefined;
    const { url } = endpoint;
    const problem = problemWithAddress(url);
    if (problem) throw new Error(problem);
    return (await approveSending(what, url))
      ? { ...endpoint, key: await this.secrets.get(getSecretKey(url)) }
      : undefined;
  }

  /** Asks for the address, the model and the key. Undefined where the user gives up. */
  async setUp(): Promise<Endpoint | undefined> {
    const box = (step: number) => ({ title: `Set Up the Endpoint (${step} of 3)`, ignoreFocusOut: true });
    const url = await window.showInputBox({
      ...box(1),
      prompt: "The address of an OpenAI-compatible server: vLLM, llama.cpp, Ollama or a hosted API.",
      value: this.current?.url ?? "http://localhost:8080/v1",
      validateInput: problemWithAddress,
    });
    if (url === undefined) return undefined;
    const prompt = "The model's name. Leave it empty if the server has only one.";
    const model = await window.showInputBox({ ...box(2), prompt, value: this.current?.model });
    if (model === undefined) return undefined;
    const key = await askForKey(box(3), await this.secrets.get(getSecretKey(url)));
    if (key === undefined) return undefined;
    await (key ? this.secrets.store(getSecretKey(url), key) : this.secrets.delete(getSecretKey(url)));
    const settings = workspace.getConfiguration(SECTION);
    await settings.update("url", url.trim(), ConfigurationTarget.Global);
    await settings.update("model", model.trim() || undefined, ConfigurationTarget.Global);
    return this.current;
  }
}

/** What stays on this machine needs no question. */
export async function approveSending(what: string, url: string): Promise<boolean> {
  const [question, detail] = [`Send traces to ${new URL(url).host}?`, describeSending(what, url)];
  return (
    isOnThisMachine(url) || (await window.showWarningMessage(question, { modal: true, detail }, "Send")) !== undefined
  );
}

/** Empty for no key, and undefined where the user gives up. */
export async function askForKey(box: InputBoxOptions, value: string | undefined): Promise<string | undefined> {
  const typed = await window.showInputBox({
    ...box,
    prompt: "The API key, if it needs one. It is kept in VS Code's secret storage, and sent to this server alone.",
    value,
    password: true,
    validateInput: (text) => (/^[!-~]*$/.test(text.trim()) ? undefined : "A key has no spaces or accents."),
  });
  return typed?.trim();
}

/** A key is kept for its server, so that a change of address cannot send it to another. */
function getSecretKey(url: string): string {
  return `endpoint.key.${new URL(url).origin}`;
}
