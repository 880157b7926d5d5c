// Every SCREEN.LANGUAGE.json in this folder, by language. Only Node runs this file: in the pages, site.py puts the
// strings themselves in its place.

const { readdirSync, readFileSync } = /** @type {any} */ (globalThis).process.getBuiltinModule("node:fs");

/** @type {Record<string, Record<string, string>>} */
export const STRINGS = {};

for (const name of readdirSync(new URL(".", import.meta.url))) {
  const [, language, extension] = name.split(".");
  if (extension !== "json") continue;
  Object.assign((STRINGS[language] ??= {}), JSON.parse(readFileSync(new URL(name, import.meta.url), "utf8")));
}
