import { element } from "./element";

/** It outlasts the pages, as a screen reader speaks only of changes to a region that it knows already. */
const spoken = document.body.appendChild(element("p", { class: "spoken", "aria-live": "polite" }));

/**
 * Puts a page in place of the last, and gives the keyboard back to the control that had it.
 * @param news What a screen reader is to say.
 */
export function redraw(page: HTMLElement, news = page.querySelector(".status")?.firstChild?.textContent ?? ""): void {
  const focused = document.activeElement;
  const place = findNamesakes(focused).findIndex((control) => control === focused);
  document.querySelector("main")?.remove();
  spoken.before(page);
  if (place >= 0 && document.hasFocus()) findNamesakes(focused).at(place)?.focus({ preventScroll: true });
  if (spoken.textContent !== news) spoken.textContent = news;
}

function findNamesakes(control: Element | null): HTMLElement[] {
  const controls = document.querySelectorAll<HTMLElement>("a, button, summary, vscode-button");
  return [...controls].filter(({ textContent }) => textContent === control?.textContent);
}
