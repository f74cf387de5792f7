import js from "@eslint/js";
import { createTypeScriptImportResolver } from "eslint-import-resolver-typescript";
import { importX } from "eslint-plugin-import-x";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

// Imports run one way: a folder may use only those after it, so no two can form a cycle.
const LAYERS = [
  "cli",
  "bench",
  "run",
  "input",
  "report",
  "store",
  "provision",
  "analysis",
  "studies",
  "support",
  "evaluation",
  "attribution",
  "ablation",
  "checkpoints",
  "families",
  "engine",
  "setup",
  "text",
  "files",
];

const layering = LAYERS.slice(1).map((folder, above) => {
  const regex = `^(\\.\\./)+(${LAYERS.slice(0, above + 1).join("|")})/`;
  const patterns = [{ regex, message: "Imports run one way; see docs/architecture.md." }];
  return { files: [`src/${folder}/**`], rules: { "no-restricted-imports": ["error", { patterns }] } };
});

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
);
