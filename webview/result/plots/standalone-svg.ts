import { select } from "d3";

/** All that the style sheet says of a chart's parts. */
const PROPERTIES = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "opacity",
  "font-family",
  "font-size",
];

/** A chart that is on the page, with its colours written into it, so that it looks the same in a file of its own. */
export function standaloneSvg(shown: SVGSVGElement): string {
  const copy = shown.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll("*");
  shown.querySelectorAll("*").forEach((part, at) => {
    const style = getComputedStyle(part);
    for (const property of PROPERTIES) copies[at].setAttribute(property, style.getPropertyValue(property));
  });
  const { width, height } = shown.viewBox.baseVal;
  const background = getComputedStyle(document.body).backgroundColor;
  select(copy)
    .attr("height", height)
    .insert("rect", ":first-child")
    .attr("width", width)
    .attr("height", height)
    .attr("fill", background);
  return new XMLSerializer().serializeToString(copy);
}
