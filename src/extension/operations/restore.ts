import type { Services } from "../services";
import { openResultTab } from "./run";

/** Opens the results that were open when the window closed. One that was still being worked out is gone. */
export function restoreResults(services: Services): void {
  const { savedResults } = services;
  for (const place of savedResults.places.toSorted((a, b) => Number(a.isVisible) - Number(b.isVisible))) {
    const saved = savedResults.recall(place.id);
    if (saved) openResultTab(services, saved, place);
    else savedResults.forget(place.id);
  }
}
