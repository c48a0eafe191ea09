/** Writes the operations' commands into package.json. A test holds the two in step. */
import { readFileSync, writeFileSync } from "node:fs";
import { type Manifest, withOperationCommands } from "./packaging/manifest";

const manifest = JSON.parse(readFileSync("package.json", "utf8")) as Manifest;
writeFileSync("package.json", `${JSON.stringify(withOperationCommands(manifest), null, 2)}\n`);
