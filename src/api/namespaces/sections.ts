/** What a view is made of. The terminal, the results page and CSV all draw these. */

/** Text, titled groups, the editor's buttons, and the notes that a reader should see first. */
export { button, caveats, folded, group, paragraph } from "../../operations/shared/sections";
/** A table, and cells that keep all their digits for CSV. */
export { estimateCell, figureCell, percentCell, table } from "../../operations/shared/sections";
/** For a run of questions: what it wrote, its table of detectors, and its unparsed answers. */
export { detectionTable, runCounts, unparsedAnswers } from "../../operations/shared/run-view";
