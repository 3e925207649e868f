// The entry of a published site and of a saved page. It finds a link's screen among those computed ahead, and shows it.

import { box, button, element } from "../drawing/dom.js";
import { explainTermsIn, startGlossary } from "../drawing/terms.js";
import { isAnswer } from "../homework/sheet.js";
import { Stage } from "../stage/stage.js";
import { isOwnTable } from "../toy/linking.js";
import { laidOut } from "./blocks.js";
import { PendingEdits } from "./edits.js";
import { Files } from "./files.js";
import { conflicts, differences, exactly, nearest } from "./finding.js";
import { pictureFor } from "./pictures.js";
import { followChanges } from "./shell.js";
import { StoredAnswers } from "./stored.js";
import { unpack } from "./unpack.js";

/** @import { Settings } from "../types.js" */
/** @import { Target } from "./blocks.js" */
/** @import { Entry } from "./finding.js" */
/** @typedef {{picture: import("./pictures.js").Picture, edits: PendingEdits, holder: HTMLElement, layout: string}} Mount */

const isPresenting = (/** @type {string} */ name) => name === "present" || name === "hide";

/** @param {Settings} settings @param {(name: string) => boolean} keep @returns {Settings} */
function only(settings, keep) {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => keep(name)));
}

class Site {
  page = "";
  /** All settings, including those that only other pages read. @type {Settings} */
  settings = {};
  /** @type {Entry[]} */
  #entries = [];
  /** @type {(Target & {label: string})[]} */
  #menu = [];
  /** @type {{entry: Entry, screen: any} | undefined} */
  #shown;
  /** @type {Mount | undefined} */
  #mount;
  /** @type {any} */
  #view;
  #turn = 0;
  #nav = element("nav", { "aria-label": "Pages" });
  #notice = element("p", { class: "message warning", role: "status" });
  #guide = box("st-key-guide group stack");
  #main = element("main", { class: "group stack" });

  /** @param {import("./files.js").Source} source @param {string} style */
  constructor(source, style) {
    this.base = source.base && new URL(".", source.base);
    this.style = style;
    this.answers = new StoredAnswers((this.base || location).pathname, {
      changed: () => this.#draw(false),
      open: ({ page, settings }) => this.go({ page, changes: settings, anew: true }),
    });
    this.files = new Files(source, () => this.#mount?.picture instanceof Stage && this.#mount.picture.refresh());
  }

  async start() {
    ({ screens: this.#entries, menu: this.#menu } = (await unpack(this.files.source.index)).content);
    document.querySelector("p")?.replaceWith(this.#nav, this.#guide, this.#notice, this.#main);
    const icon = document.querySelector("link");
    icon?.setAttribute("href", icon.href); // the page's path is about to change under it
    const fromAddress = () => {
      // A saved page has no address of its own.
      const path = this.base ? location.pathname.slice(this.base.pathname.length) : "";
      const page = path.replace(/\/?(index\.html)?$/, "");
      const query = Object.fromEntries(new URLSearchParams(this.base ? location.search : ""));
      const linked = only(query, (name) => !isAnswer(name));
      const [first] = this.#entries;
      const opening = this.base ? {} : only(first.read, (name) => name in first.stated);
      this.#open(page || first.page, { ...opening, ...((this.base && history.state?.settings) || linked) });
    };
    if (this.base) addEventListener("popstate", fromAddress);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw(true));
    fromAddress();
  }

  get read() {
    return this.#shown?.entry.read ?? {};
  }

  /** @param {Target} target @returns {Settings} */
  #after({ changes, anew }) {
    const kept = only(this.settings, (name) => !anew || isPresenting(name));
    const all = /** @type {Settings} */ ({ ...kept, ...changes });
    return only(all, (name) => all[name] !== null);
  }

  /** @param {Target} target */
  has(target) {
    // The picture's own settings may not suit the other screen. They then go back to its own, with a notice.
    const local = this.#shown?.entry.local ?? {};
    const wanted = only(this.#after(target), (name) => !(name in local) || name in target.changes);
    return exactly(this.#entries, target.page, wanted) !== undefined;
  }

  /** @param {Target} target */
  go(target) {
    this.#open(target.page, this.answers.keep(this.#after(target)), Object.keys(target.changes));
  }

  /** After the screen could not be loaded. */
  retry() {
    this.files.retry();
    this.#open(this.page, this.settings);
  }

  /** @param {string} name @param {string} value */
  note(name, value) {
    this.answers.keep({ [name]: value });
    if (name === this.#shown?.screen.note) this.#draw(false);
  }

  /** The guide for the student's answer to this step. */
  #panel() {
    const { guides, note } = this.#shown?.screen ?? {};
    return guides[this.answers.all()[note] ?? ""] ?? guides[""];
  }

  /** @param {string} page @param {Settings} asked @param {string[]} [chosen] The settings that a click has just changed. */
  async #open(page, asked, chosen) {
    const isStep = chosen !== undefined; // a click gets an entry in the history
    const exact = exactly(this.#entries, page, asked);
    const entry = exact ?? nearest(this.#entries, page, asked, chosen ?? []);
    const lacking = conflicts(entry, asked);
    const own = only(entry.read, (name) => !exact && name in entry.stated && !(name in entry.local && name in asked));
    const hadTable = isOwnTable(this.settings, this.read); // the toy example's menu shows whether it has been edited
    this.settings = { ...only(asked, (name) => !lacking.includes(name)), ...own };
    const turn = ++this.#turn; // the settings are new already, so that a quick second change builds on them
    this.#main.ariaBusy = "true";
    const screen = await this.files.load(entry.file);
    if (turn !== this.#turn) return;
    this.#main.ariaBusy = "false";
    const said = lacking.map((name) => `${name} is ${entry.read[name] || "unset"}, not ${asked[name].slice(0, 40)}`);
    this.#notice.textContent = said.length ? `Only the app can compute that. Here, ${said.join("; ")}.` : "";
    const isNew = screen !== this.#shown?.screen || hadTable !== isOwnTable(this.settings, entry.read);
    if (entry.page !== this.page && isStep) scrollTo(0, 0);
    [this.page, this.#shown, this.files.frames] = [entry.page, { entry, screen }, screen.frames];
    this.#remember(isStep);
    this.answers.keep(this.#panel()?.notes ?? {});
    this.#draw(isNew);
  }

  /** @param {boolean} isStep */
  #remember(isStep) {
    if (!this.base || !this.#shown) return;
    const { read } = this.#shown.entry;
    const query = new URLSearchParams(only(this.settings, (name) => name in read || isPresenting(name)));
    // The file is named, since some hosts serve none for a folder.
    const path = this.page === this.#entries[0].page ? "index.html" : `${this.page}/index.html`;
    const address = new URL(`${path}${query.size ? `?${query}` : ""}`, this.base);
    history[isStep ? "pushState" : "replaceState"](
      { settings: this.settings, unstored: this.answers.unstored },
      "",
      address,
    );
  }

  /** @param {boolean} isNew Whether the page's own blocks have changed. */
  #draw(isNew) {
    if (!this.#shown) return;
    const { entry, screen } = this.#shown;
    const focused = document.activeElement instanceof HTMLElement ? document.activeElement.dataset.name : undefined;
    const opened = [...document.querySelectorAll("details[open] > summary")].map(({ textContent }) => textContent);
    const guide = this.#panel();
    const apart = differences(entry, this.settings).filter((name) => name !== "method");
    document.documentElement.classList.toggle("presenting", this.settings.present === "true");
    // The guide's words were computed for the screen's own settings, so they are marked when those have changed.
    const instanceOnly = apart.every((name) => name === "row" || name === "edit" || name.endsWith("_view"));
    this.#guide.dataset.apart = apart.length ? (instanceOnly ? "instance" : "all") : "";
    this.#guide.hidden = !guide;
    this.#guide.replaceChildren(...laidOut(guide?.blocks ?? [], this));
    this.#nav.replaceChildren(
      ...(this.#menu.length > 1 ? this.#menu.map((target) => this.#menuButton(target, entry)) : []),
    );
    if (isNew) this.#main.replaceChildren(...laidOut(screen.blocks, this));
    this.#showPicture();
    for (const named of document.querySelectorAll("[data-name]")) {
      if (!(named instanceof HTMLElement)) continue;
      if (opened.includes(named.textContent) && named.parentElement instanceof HTMLDetailsElement)
        named.parentElement.open = true;
      if (named.dataset.name === focused) named.focus({ preventScroll: true });
    }
  }

  /** @param {Target & {label: string}} target @param {Entry} entry */
  #menuButton(target, { page, read }) {
    const current =
      target.page === page &&
      Object.entries(target.changes).every(([name, text]) => text === null || read[name] === text);
    const leaving = { ...target, anew: Boolean(read.lesson) }; // a lesson's screens exist only within it
    return button(target.label, () => this.go(leaving), { "aria-pressed": `${current}`, "data-name": target.label });
  }

  /** The picture stays while its kind does, so that a drag or the keyboard's focus outlasts a new screen. @param {any} view */
  picture(view) {
    this.#view = view;
    if (this.#mount?.layout === view.layout) return /** @type {Mount} */ (this.#mount).holder;
    this.#mount?.picture.remove();
    const edits = new PendingEdits((pending) => {
      const edit = pending[pending.length - 1];
      if (edit.do !== "set") return; // it stays pending, and the picture goes on showing it
      edits.settle(edit.id);
      this.go({ page: edit.page ?? this.page, changes: edit.changes });
    });
    const [picture, holder] = [pictureFor(view, { edits, frames: this.files, saved: true }), box("picture")];
    const root = holder.attachShadow({ mode: "open" });
    explainTermsIn(root);
    root.append(element("style", {}, this.style), picture.element);
    this.#mount = { picture, edits, holder, layout: view.layout };
    return holder;
  }

  async #showPicture() {
    const [mount, view, local] = [this.#mount, this.#view, this.#shown?.entry.local ?? {}];
    if (!mount?.holder.isConnected) {
      mount?.picture.remove();
      this.#mount = undefined;
      return;
    }
    const content = view.content ? { ...(await unpack(view.content)).content, message: "" } : view;
    const linked = only(this.settings, (name) => name in local);
    if (view === this.#view) mount.picture.show(content, linked);
  }
}

/** @param {import("./files.js").Source} source @param {string} style @param {import("../drawing/terms.js").Term[]} glossary */
export async function start(source, style, glossary) {
  startGlossary(glossary);
  await new Site(source, style).start();
  followChanges();
}
