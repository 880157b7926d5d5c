import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/.venv/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: "error", "prefer-const": "error" } },
  { files: ["tests/**", "examples/**", "benchmarks/**"], languageOptions: { globals: globals.node } },
  {
    files: ["client/fairdice_web/static/core/**"],
    rules: { "no-restricted-globals": ["error", "document", "window", "location"] },
  },
];
