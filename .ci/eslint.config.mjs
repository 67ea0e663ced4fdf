import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "**/.venv/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  { files: ["**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["**/*-worklet.js"], languageOptions: { globals: globals.audioWorklet } },
  // Parts of these run in the page.
  { files: ["system-tests/browser/*.mjs"], languageOptions: { globals: globals.browser } },
];
