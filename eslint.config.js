import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

// Imports run one way: a folder may use only the layers after its own.
const LAYERS = [
  ["cli"],
  ["bench"],
  ["corpus", "report"],
  ["analysis"],
  ["studies", "review"],
  ["evaluation"],
  ["attribution"],
  ["ablation"],
  ["model"],
  ["text", "native"],
];

const layering = LAYERS.slice(1).map((folders, above) => ({
  files: folders.map((folder) => `src/${folder}/**`),
  rules: {
    "no-restricted-imports": [
      "error",
      {
        patterns: [
          {
            regex: `^(\\.\\./)+(${LAYERS.slice(0, above + 1)
              .flat()
              .join("|")})/`,
            message: "Imports run one way; see docs/architecture.md.",
          },
        ],
      },
    ],
  },
}));

export default defineConfig(
  { ignores: ["dist", "build"] },
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { globals: globals.node } },
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "no-console": "error",
    },
  },
  layering,
);
