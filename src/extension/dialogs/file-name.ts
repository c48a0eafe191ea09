import path from "node:path";
import { Uri } from "vscode";

export const fileName = (uri: string) => path.basename(Uri.parse(uri).fsPath);
