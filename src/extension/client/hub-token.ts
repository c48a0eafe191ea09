import { env, type SecretStorage, Uri, window } from "vscode";
import type { RequestParams, RequestToken } from "../../protocol/lsp";
import { tell } from "../dialogs/messages";

const KEY = "huggingface.token";

/** The Hugging Face token, which lives in VS Code's secret storage and is asked for only when the hub wants one. */
export class HubToken {
  constructor(private readonly secrets: SecretStorage) {}

  /** Null where the user gives up. */
  async provide({ name, page, hasTried, tokenProblem }: RequestParams<typeof RequestToken>): Promise<string | null> {
    const stored = await this.secrets.get(KEY);
    if (stored && !hasTried) return stored;
    const [message, detail] = tokenProblem
      ? ["The token was rejected.", `${tokenProblem} Enter one with read access, to download ${name}.`]
      : [
          `${name} is gated or private.`,
          `Accept its licence at ${page}, and then enter a token of that account with read access. If it is not gated, check its name.`,
        ];
    const buttons = tokenProblem
      ? ["Enter a Token"]
      : ["Open the Licence Page", "Enter a Token", ...(stored ? ["Try Again"] : [])];
    const answer = await window.showInformationMessage(message, { modal: true, detail }, ...buttons);
    if (!answer) return null;
    if (answer === "Try Again") return stored ?? null;
    if (answer === "Open the Licence Page") void env.openExternal(Uri.parse(page));
    const typed = await window.showInputBox({
      title: "Hugging Face Token",
      prompt: `Make one at ${Uri.parse(page).with({ path: "/settings/tokens" }).toString()}. It is kept in VS Code's secret storage.`,
      value: tokenProblem ? undefined : stored,
      password: true,
      ignoreFocusOut: true,
      validateInput: (text) => (/^[!-~]*$/.test(text.trim()) ? undefined : "A token has no spaces or accents."),
    });
    const token = typed?.trim();
    if (!token) return null;
    await this.secrets.store(KEY, token);
    return token;
  }

  async forget(): Promise<void> {
    await this.secrets.delete(KEY);
    tell("The Hugging Face token is no longer in VS Code's secret storage.");
  }
}
