// A student's answers on a site or a saved page. Each has its own key in the browser, so no tab writes another's back.

import { drawHomework, warnOfStorage } from "../homework/homework.js";
import { isAnswer, STUDENT } from "../homework/sheet.js";

/** @import { Block } from "../homework/homework.js" */
/** @import { Answers, Changes, Opening } from "../homework/sheet.js" */
/** @import { Settings } from "../types.js" */

const SHARED = "dessandbox-answers"; // under this key, 0.3.0 kept the answers to all courses of a host
const IN_USE = "in-use";

/** @param {string} path Of the site's folder, or of the saved page. */
function prefixFor(path) {
  const tidy = path.replace(/\/+/g, "/");
  // Moodle puts a revision in the path, which changes whenever the teacher edits the resource.
  return `dessandbox ${tidy.replace(/(\/mod_\w+\/content\/)\d+\//, "$1")} `;
}

/** @returns {Changes} */
function sharedAnswers() {
  try {
    const entries = Object.entries(JSON.parse(localStorage.getItem(SHARED) ?? "{}"));
    return Object.fromEntries(entries.filter(([name, text]) => isAnswer(name) && typeof text === "string"));
  } catch {
    return {};
  }
}

/** @implements {Answers} */
export class StoredAnswers {
  /** What the browser refused to store. The host keeps it in the history's entry, where it outlasts a reload. @type {Changes} */
  unstored = {};
  /** @type {Map<string, {holder: HTMLElement, update: () => void}>} */
  #parts = new Map();

  /**
   * @param {string} path It tells this course from others on the host.
   * @param {{changed: () => void, open: (opening: Opening) => void}} host
   *   `changed` is called when the guide may show outdated answers.
   */
  constructor(path, host) {
    this.prefix = prefixFor(path);
    this.host = host;
    warnOfStorage(this.#write("probe", "") && this.#write("probe", null));
    // A copy, since a course of 0.3.0 on this host may still use them.
    const inherited = IN_USE in this.#read() ? {} : sharedAnswers();
    this.keep({ ...inherited, ...history.state?.unstored });
    const refresh = () => {
      this.#updateParts();
      host.changed();
    };
    addEventListener("storage", ({ key }) => key?.startsWith(`${this.prefix}answer:`) && refresh());
    addEventListener("pageshow", ({ persisted }) => persisted && refresh());
  }

  all() {
    const entries = Object.entries({ ...this.#read(), ...this.unstored });
    return /** @type {Settings} */ (
      Object.fromEntries(entries.filter(([name, text]) => isAnswer(name) && text !== null))
    );
  }

  /** Stores the answers among some settings, and gives the others. @template {Changes} T @param {T} settings @returns {T} */
  keep(settings) {
    const entries = Object.entries(settings);
    for (const [name, text] of entries.filter(([name]) => isAnswer(name))) {
      if (this.#write(IN_USE, "") && this.#write(name, text)) delete this.unstored[name];
      else this.#keepUnstored(name, text);
    }
    this.#updateParts();
    return /** @type {T} */ (Object.fromEntries(entries.filter(([name]) => !isAnswer(name))));
  }

  /** @param {Changes} changes @param {Opening} [opening] */
  async change(changes, opening) {
    this.keep(changes);
    if (opening) this.host.open(opening);
    else if (Object.keys(changes).some((name) => name !== STUDENT)) this.host.changed();
  }

  /** A part is made once, so that its message outlasts a new drawing of the page. @param {Block} block @param {string} style */
  part(block, style) {
    let part = this.#parts.get(block.key);
    if (!part) {
      const holder = document.createElement("div");
      holder.style.alignSelf = "stretch";
      part = { holder, update: drawHomework(holder.attachShadow({ mode: "open" }), style, block, this) };
      this.#parts.set(block.key, part);
    }
    part.update();
    return part.holder;
  }

  #updateParts() {
    for (const { holder, update } of this.#parts.values()) if (holder.isConnected) update();
  }

  /** @param {string} name @param {string | null} text */
  #keepUnstored(name, text) {
    this.unstored[name] = text;
    history.replaceState({ ...history.state, unstored: this.unstored }, "");
    warnOfStorage(false);
  }

  /** @returns {Settings} */
  #read() {
    try {
      const own = Object.entries(localStorage).filter(([key]) => key.startsWith(this.prefix));
      return Object.fromEntries(own.map(([key, text]) => [key.slice(this.prefix.length), text]));
    } catch {
      return {};
    }
  }

  /** Storage throws where it is denied or full. @param {string} name @param {string | null} text */
  #write(name, text) {
    try {
      if (text === null) localStorage.removeItem(this.prefix + name);
      else localStorage.setItem(this.prefix + name, text);
      return true;
    } catch {
      return false;
    }
  }
}
