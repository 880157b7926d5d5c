// Tests of a JSON value's shape, and ways to combine them.

/** @typedef {(value: any) => boolean} Test */

/** @type {(lowest: number, highest: number) => Test} */
export const between = (lowest, highest) => (value) => Number.isInteger(value) && value >= lowest && value <= highest;
/** @type {(pattern: RegExp) => Test} */
export const matching = (pattern) => (value) => typeof value === "string" && pattern.test(value);
/** @type {(...values: unknown[]) => Test} */
export const oneOf =
  (...values) =>
  (value) =>
    values.includes(value);
/** @type {(test: Test) => Test} */
export const orNull = (test) => (value) => value === null || test(value);
/** @type {(test: Test) => Test} */
export const absentOr = (test) => (value) => value === undefined || test(value);
/** @type {(test: Test) => Test} */
export const optional = (test) => absentOr(orNull(test));
/** @type {(test: Test, fewest?: number, most?: number) => Test} */
export const listOf =
  (test, fewest = 0, most = fewest || Infinity) =>
  (value) =>
    Array.isArray(value) && between(fewest, most)(value.length) && value.every(test);
/** @type {(fields: Record<string, Test>) => Test} */
export const exactly = (fields) => (value) =>
  isObject(value) &&
  Object.keys(value).every((key) => Object.hasOwn(fields, key)) &&
  Object.entries(fields).every(([key, test]) => test(value[key]));
/** @type {(tag: string, cases: Record<string, Test>) => Test} */
export const byTag = (tag, cases) => (value) =>
  typeof value?.[tag] === "string" && Object.hasOwn(cases, value[tag]) && cases[value[tag]](value);
/** @type {(...tests: Test[]) => Test} */
export const anyOf =
  (...tests) =>
  (value) =>
    tests.some((test) => test(value));
/** @type {(...tests: Test[]) => Test} */
export const tupleOf =
  (...tests) =>
  (value) =>
    Array.isArray(value) && value.length === tests.length && tests.every((test, at) => test(value[at]));
/** Lengths are in code points, as in Python. @type {(pattern: RegExp, fewest: number, most: number) => Test} */
export const text = (pattern, fewest, most) => (value) =>
  matching(pattern)(value) && value.isWellFormed() && between(fewest, most)([...value].length);

/** @type {Test} */
export const isAnything = (value) => value !== undefined;
/** @type {Test} */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
export const isCount = between(0, 2 ** 32 - 1);
export const isFace = between(1, 6);
export const isHex32 = matching(/^[\da-f]{64}$/);
export const isUuid = matching(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
export const isText = matching(/^/);
export const isFlag = oneOf(true, false);
export const isRollId = matching(/^[\da-f]{32}$/);

/** Other fields may be there too. @type {(fields: Record<string, Test>) => Test} */
export const having = (fields) => (value) =>
  isObject(value) && Object.entries(fields).every(([key, test]) => test(value[key]));
/** @type {(test: Test, keyTest?: Test, most?: number) => Test} */
export const mapOf =
  (test, keyTest = isText, most = Infinity) =>
  (value) =>
    isObject(value) && listOf(keyTest, 0, most)(Object.keys(value)) && Object.values(value).every(test);
