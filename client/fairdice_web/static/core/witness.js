// Where a seat's witness is kept. Its entries are those of the Python client, so `fairdice verify --witness` reads them.

/** @typedef {import("./shapes.js").Message} Message */
/**
 * @typedef {object} Witness
 * @property {string} [name] Of one that is kept in the browser.
 * @property {(lost: () => void) => Promise<Message[]>} open Takes the lock and gives the entries so far.
 * @property {(entry: Message) => Promise<void>} append Entries are kept in order. A `sent` is durable once this resolves.
 * @property {() => void} close
 * @property {(messages: string[]) => Promise<unknown>} [saveSequel] What the house sent after a false event, at which
 * the entries must end.
 * @property {() => Promise<string[] | undefined>} [loadSequel]
 * @property {(tag: string) => Promise<unknown>} [saveTag] The house's latest tag. It is no entry, since it proves nothing to others.
 * @property {() => Promise<string | undefined>} [loadTag]
 */

const [SEQUEL, TAG] = [-1, -2]; // Their keys in the browser's store, where entries count from 0.

/** The witness is in use in another tab, or cannot be kept. */
export class WitnessError extends Error {
  /** @param {"locked" | "lock_lost" | "no_storage" | "no_witness" | "damaged" | "other_table" | "no_secret"} code */
  constructor(code) {
    super(code);
    this.code = code;
  }
}

/** Whether a fault in a saved entry is damage. A client stops at a cheat, so only its last entry can show one. The
 * exception is guidance, which a client without the rules saved unchecked.
 * @param {any} error @param {boolean} isLastEntry */
export function isDamage(error, isLastEntry) {
  return !isLastEntry && error?.code !== "false_guidance";
}

/** Lasts as long as the array does. @param {Message[]} entries @returns {Witness} */
export function memoryWitness(entries = []) {
  return { open: async () => [...entries], append: async (entry) => void entries.push(entry), close() {} };
}

/** Survives reloads, in IndexedDB. One tab holds it at a time; with `takeOver`, this one.
 * @param {string} name @returns {Witness} */
export function browserWitness(name, { takeOver = false } = {}) {
  /** @type {IDBDatabase} */
  let database;
  let length = 0;
  let release = () => {};
  return {
    name,
    async open(lost) {
      await new Promise((granted, refused) => {
        const hold = () => new Promise((done) => granted((release = () => done(undefined))));
        /** A page that is being reloaded may hold the lock for a moment longer. A free one is taken with no time limit,
         * which a busy device could miss. @param {LockOptions} how @returns {Promise<unknown>} */
        const ask = (how) =>
          navigator.locks.request(`fairdice ${name}`, how, (lock) =>
            lock ? hold() : ask({ signal: AbortSignal.timeout(500) }),
          );
        ask(takeOver ? { steal: true } : { ifAvailable: true }).catch(() =>
          database ? lost() : refused(new WitnessError("locked")),
        );
      });
      database = await openDatabase();
      const entries = await outcome(entriesIn(database).getAll(rangeOf(name, 0)));
      length = entries.length;
      return entries;
    },
    append: (entry) =>
      new Promise((resolve, reject) => {
        const transaction = database.transaction("entries", "readwrite", {
          durability: entry.type === "saw" ? "relaxed" : "strict",
        });
        transaction.objectStore("entries").add(entry, [name, length++]); // `add` fails if another tab got there first.
        transaction.oncomplete = () => resolve();
        transaction.onabort = () => reject(new WitnessError("no_storage"));
      }),
    close: () => release(),
    saveSequel: (messages) => outcome(entriesIn(database, "readwrite").put(messages, [name, SEQUEL])),
    loadSequel: () => outcome(entriesIn(database).get([name, SEQUEL])),
    saveTag: (tag) => outcome(entriesIn(database, "readwrite").put(tag, [name, TAG])),
    loadTag: () => outcome(entriesIn(database).get([name, TAG])),
  };
}

/** @param {string} name */
export async function forgetWitness(name) {
  await outcome(entriesIn(await openDatabase(), "readwrite").delete(rangeOf(name, -Infinity)));
}

/** A witness in this browser. It takes no lock, since another tab may hold that.
 * @param {string} name @returns {Promise<Message[]>} */
export async function storedEntries(name) {
  return outcome(entriesIn(await openDatabase()).getAll(rangeOf(name, 0)));
}

/** Which seat a witness in this browser is for. @param {string} name @returns {Promise<number | undefined>} */
export async function seatOfWitness(name) {
  return (await storedEntries(name)).find((entry) => entry.type === "welcome")?.seat;
}

/** @param {string} name @param {number} first */
function rangeOf(name, first) {
  return IDBKeyRange.bound([name, first], [name, Infinity]);
}

/** @param {IDBDatabase} database @param {IDBTransactionMode} [mode] */
function entriesIn(database, mode) {
  return database.transaction("entries", mode).objectStore("entries");
}

async function openDatabase() {
  const request = indexedDB.open("fairdice", 1);
  request.onupgradeneeded = () => request.result.createObjectStore("entries");
  return outcome(request);
}

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function outcome(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(new WitnessError("no_storage"));
  });
}
