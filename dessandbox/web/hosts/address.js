// The window's address, which names a page and its settings. A saved page is one file, so it keeps them after the #.

/** @import { Settings } from "../types.js" */

export class Address {
  /** @param {URL | undefined} base The folder of a site. A saved page has none. */
  constructor(base) {
    this.base = base;
    // In a notebook's frame there is no address to change.
    this.isKept = base !== undefined || location.protocol !== "about:";
  }

  /** @returns {{page: string, settings: Settings}} The page is empty where the address names none. */
  read() {
    const [path, query] = this.base
      ? [location.pathname.slice(this.base.pathname.length), location.search]
      : location.hash.slice(1).split("?");
    const page = path.replace(/\/?(index\.html)?$/, "");
    return { page, settings: Object.fromEntries(new URLSearchParams(query)) };
  }

  /**
   * @param {string} page @param {Settings} settings
   * @param {object} state What a reload or Back gets as well. @param {boolean} isStep Whether Back should undo it.
   */
  write(page, settings, state, isStep) {
    if (!this.isKept) return;
    const query = new URLSearchParams(settings);
    const end = query.size ? `?${query}` : "";
    // The file is named, since some hosts serve none for a folder.
    const path = page ? `${page}/index.html` : "index.html";
    const address = this.base ? new URL(`${path}${end}`, this.base) : `#${page}${end}`;
    history[isStep ? "pushState" : "replaceState"](state, "", address);
  }
}
