/** How counts and figures are written. */

/** Such as "1,200 traces", and the bare "1,200". */
export { counted, formatCount } from "../../protocol/wording";
/** With a true minus sign, or `NONE` for null. */
export { formatFigure, NONE } from "../../protocol/wording";
/** Such as "52.0 % (47.6 to 56.3)". */
export { formatRate } from "../../protocol/rates";
/** A model's or an adapter's name without its owner or folders. */
export { shortName } from "../../analysis/wording";
