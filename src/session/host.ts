import type { EngineState } from "../engine/device-selector";
import type { Message } from "../protocol/operations";
import type { Download, DownloadHost } from "../store/hub/repository";
import type { ApproveReplacement } from "../store/output";
import type { Progress } from "../store/progress";

/** How a front end asks for consent, and shows what is going on. */
export interface Host {
  /** Rejects to decline. By default, naming a model counts as consent to its download, and a notice is shown. */
  readonly approveDownload?: (download: Download) => Promise<void>;
  /** By default, a file is replaced only under `force`. */
  readonly approveReplacement?: ApproveReplacement;
  readonly provideToken?: DownloadHost["provideToken"];
  /** By default, messages go to stderr. */
  readonly onMessage?: (message: Message) => void;
  readonly onProgress?: (progress: Progress) => void;
  readonly onEngineState?: (state: EngineState) => void;
}
