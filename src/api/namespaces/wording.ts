/** How counts and figures are written. */

/** A count with its noun, such as "1,200 traces", and a count alone, such as "1,200". */
export { formatQuantity, formatCount } from "../../protocol/wording";
/** Formats a number with a true minus sign, or gives `NONE` for null. */
export { formatFigure, NONE } from "../../protocol/wording";
/** Such as "52.0 % (47.6 to 56.3)". */
export { formatRate } from "../../protocol/rates";
/** A model's or an adapter's name without its owner or folders. */
export { shortName } from "../../analysis/wording";
/** A phrase with its first letter in upper case. */
export { capitalise } from "../../protocol/wording";
