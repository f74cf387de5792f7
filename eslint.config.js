import js from "@eslint/js";
import { createTypeScriptImportResolver } from "eslint-import-resolver-typescript";
import { importX } from "eslint-plugin-import-x";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

// Imports run one way: a folder may use only those after it, so no two can form a cycle.
const LAYERS = [
  "cli",
  "api",
  "server",
  "bench",
  "run",
  "export",
  "input",
  "page",
  "render",
  "store",
  "runtime",
  "analysis",
  "studies",
  "check",
  "evaluation",
  "attribution",
  "ablation",
  "checkpoints",
  "families",
  "engine",
  "setup",
  "text",
  "files",
  "record",
  "options",
  "base",
];

const MESSAGE =
  "Imports run one way, through the layers that eslint.config.js lists; see docs/architecture.md.";

const layering = LAYERS.map((folder, level) => {
  const above = ["index\\.js", ...LAYERS.slice(0, level).map((name) => `${name}/`)];
  const patterns = [{ regex: `^(\\.\\./)+(${above.join("|")})`, message: MESSAGE }];
  return { files: [`src/${folder}/**`], rules: { "no-restricted-imports": ["error", { patterns }] } };
});

// The package's entry stands beside `cli`, and any other file must be in a layer.
const entry = {
  files: ["src/index.ts"],
  rules: { "no-restricted-imports": ["error", { patterns: [{ regex: "^\\./cli/", message: MESSAGE }] }] },
};
const strays = {
  files: ["src/**/*.{ts,tsx}"],
  ignores: [...entry.files, ...LAYERS.map((folder) => `src/${folder}/**`)],
  rules: { "no-restricted-syntax": ["error", { selector: "Program", message: MESSAGE }] },
};

export default defineConfig(
  { ignores: ["dist", "build"] },
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { globals: globals.node } },
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": [".ts", ".tsx"],
      "import-x/resolver-next": [createTypeScriptImportResolver()],
    },
    rules: {
      "import-x/no-cycle": ["error", { ignoreExternal: true }],
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "no-console": "error",
    },
  },
  layering,
  entry,
  strays,
);
