import path from "node:path";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

/** A folder of src/ may import only from the layers before its own. docs/architecture.md says what each is for. */
const LAYERS = [
  ["protocol"],
  ["stats", "store"],
  ["models", "sae"],
  ["traces"],
  ["lenses"],
  ["engine"],
  ["sources"],
  ["sources"],
  ["readings"],
  ["probes", "ask"],
  ["review", "audit"],
  ["analysis"],
  ["session"],
  ["operations"],
  ["api"],
  ["studies"],
  ["server"],
  ["cli"],
];
const FOLDERS = [...LAYERS.flat(), "extension"];

/** Packages that only one place may import. */
const OWNERS = {
  vscode: "src/extension/",
  "vscode-languageserver(/.*)?": "src/server/",
  "onnxruntime-node": "src/engine/process/",
  "@vscode/webview-ui-toolkit": "webview/controls.ts",
};

/** The extension knows an operation from the catalog, and takes only types from its spec. */
const SPEC_TYPES = "(operations|studies)/[^/]+/spec$";

const ON_THE_LIBRARY = "A study uses the public API alone, as any user's code does: import from api itself.";

/** How deep files may lie in a folder. */
const DEPTHS = [0, 1, 2, 3];

/** @param up How an import from these files leads to src/. */
function boundary(files, up, allowed, typesOnly) {
  const folders = FOLDERS.filter((folder) => !allowed.includes(folder)).join("|");
  const packages = Object.entries(OWNERS).filter(([, owner]) => !files.startsWith(owner));
  const start = `^${up.replaceAll(".", "\\.")}`;
  const patterns = [
    {
      regex: `${start}${typesOnly ? `(?!${typesOnly})` : ""}(${folders})(/|$)`,
      message: "That folder is not in a layer below this one.",
    },
    ...(typesOnly ? [{ regex: start + typesOnly, allowTypeImports: true, message: "Import only its types." }] : []),
    ...(files.startsWith("src/studies/") ? [{ regex: `${start}api/`, message: ON_THE_LIBRARY }] : []),
    ...packages.map(([name, owner]) => ({ regex: `^${name}$`, message: `Only ${owner} imports it.` })),
  ];
  return { files: [files], rules: { "no-restricted-imports": ["error", { patterns }] } };
}

/** A rule for each depth, since `../probes/` is the layer from one place, and a subfolder of that name from another. */
function boundaries(folder, allowed, typesOnly) {
  return DEPTHS.map((depth) => {
    const inside = `${folder}/${"*/".repeat(depth)}`;
    return boundary(`${inside}*.ts`, `${path.posix.relative(inside, "src")}/`, allowed, typesOnly);
  });
}

const below = (folder) => [
  folder,
  ...LAYERS.slice(
    0,
    LAYERS.findIndex((layer) => layer.includes(folder)),
  ).flat(),
];

export default defineConfig(
  { ignores: ["dist", "gpu-kit", ".tools", ".vscode-test"] },
  js.configs.recommended,
  { files: ["**/*.mjs"], languageOptions: { globals: { console: "readonly" } } },
  {
    files: ["src/**/*.ts", "webview/**/*.ts", "scripts/**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": "off",
      // VS Code declares Disposable and TreeItem as classes, and itself passes plain objects for them.
      "@typescript-eslint/no-unsafe-class-instance-assignment": "off",
      "@typescript-eslint/no-unused-vars": ["error", { varsIgnorePattern: "^_", argsIgnorePattern: "^_" }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
  { files: ["test/**/*.ts"], extends: [typescript.configs.recommended] },
  ...LAYERS.flat().flatMap((folder) => boundaries(`src/${folder}`, below(folder))),
  ...boundaries("src/engine/process", below("engine")),
  ...boundaries("src/studies", ["studies", "api"]),
  ...boundaries("src/server", ["server", "studies", "api", "protocol"]),
  ...boundaries("src/cli", ["cli", "server", "studies", "api", "protocol"]),
  ...boundaries("src/extension", ["extension", "protocol"], SPEC_TYPES),
  ...boundaries("webview", ["protocol"]),
  boundary("webview/controls.ts", "../src/", ["protocol"]),
);
