import { RequestType } from "vscode-jsonrpc";

/** Server to extension: may this file be replaced? `loss` says why it is not replaced without asking. */
export const ApproveReplacing = new RequestType<{ file: string; loss: string }, boolean, void>(
  "tracescope/approveReplacing",
);
