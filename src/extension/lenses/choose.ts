import { ListLenses } from "../../protocol/lsp";
import { type Action, separator, offer } from "../dialogs/actions";
import { inert } from "../dialogs/messages";
import type { Choice } from "../dialogs/questions";
import type { Services } from "../services";
import { addLens } from "./add";
import { listVllmActions } from "./connect-vllm";
import { switchTo } from "./switch";

export function chooseLens(services: Services): Promise<void> {
  const { server, choices } = services;
  const served = [separator("On a server"), ...listVllmActions(services)];
  const isConnected = choices.settings.vllm !== undefined;
  const actions = server.client.sendRequest(ListLenses, {}).then((lenses): Action[] => [
    ...(isConnected ? served : []),
    ...lenses.flatMap(({ name, group, title, detail }, index) => {
      const label = `${name === server.status.lens?.name ? "$(check) " : ""}${inert(name)}`;
      const action = { label, description: title, detail: inert(detail), run: () => switchTo(services, name) };
      return group === lenses[index - 1]?.group ? [action] : [separator(group), action];
    }),
    {
      label: "$(add) Other…",
      detail: "Your own model, adapters and SAE, saved in tracescope.json",
      run: () => addLens(services),
    },
    ...(isConnected ? [] : served),
  ]);
  return offer("Choose a Lens", 'What reads the traces. For a model on a server, type "vLLM"', actions);
}

export async function listLensChoices({ server }: Services): Promise<Choice<string>[]> {
  const lenses = await server.client.sendRequest(ListLenses, {});
  return lenses.map(({ name, title, detail }) => ({ value: name, label: inert(name), detail: inert(title || detail) }));
}
