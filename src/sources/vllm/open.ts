import { type Lens, type LensParts, type LoadOptions, loadLens } from "../../lenses/lens";
import type { DownloadHost } from "../../store/hub/repository";
import type { Catalog } from "./catalog";
import { VllmClient } from "./client";
import { type ServedModel, shakeHands } from "./handshake";

/** Opens a lens on a server's model, with no weights but the SAE's. */
export async function loadServedLens(
  catalog: Catalog,
  parts: LensParts,
  host: DownloadHost & { readonly onNotice?: (message: string) => void },
  options: Pick<LoadOptions, "check" | "chooseHook">,
): Promise<{ lens: Lens; served: ServedModel }> {
  const { signal, onNotice } = host;
  const { id, adapters } = await catalog.selectAdapters(parts.adapters ?? [], host);
  const model = parts.model ?? (parts.sae ? catalog.model : catalog.requireModel());
  let doubt = model && catalog.checkModel(model);
  const lens = await loadLens({ ...parts, model, adapters: [] }, host, {
    skipsWeights: true,
    describedAdapters: adapters,
    ...options,
  });
  doubt ??= catalog.checkModel(lens.model.name);
  const client = new VllmClient(catalog.access);
  const served = await shakeHands({ id, client, catalog, lens, signal, onNotice }).finally(() => client.dispose());
  if (doubt) onNotice?.(doubt);
  return { lens, served };
}
