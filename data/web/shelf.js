// The studies' logs in this browser. Each line is stored by itself, so no write can harm another.
import { element } from "./dom.js";

let opened; // Only when a study needs it: opening it already leaves a trace.

async function withLines(mode, use) {
  opened ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("keyfst");
    request.onupgradeneeded = () => request.result.createObjectStore("lines");
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  const transaction = (await opened).transaction("lines", mode, { durability: "strict" });
  const request = use(transaction.objectStore("lines"));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

const allOf = (user) => IDBKeyRange.bound([user, 0], [user, Infinity]);

export const store = (user, number, line) => withLines("readwrite", (lines) => lines.put(line, [user, number]));

export const remove = (user) => withLines("readwrite", (lines) => lines.delete(allOf(user)));

export async function download(user) {
  const lines = await withLines("readonly", (lines) => lines.getAll(allOf(user)));
  if (!lines.length) throw new Error("This browser holds nothing of this log.");
  const log = new Blob(lines.map((line) => `${line}\n`), { type: "application/jsonl" });
  element("a", { href: URL.createObjectURL(log), download: `keyfst-${user}.jsonl` }).click();
}
