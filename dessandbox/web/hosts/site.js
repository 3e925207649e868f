// The entry of a published site and of a saved page. It finds a link's screen among those computed ahead, and shows it.

import { box, button, element } from "../drawing/dom.js";
import { closePopoversIn, keepFocusIn } from "../drawing/keyboard.js";
import { explainTermsIn, startGlossary } from "../drawing/terms.js";
import { isAnswer } from "../homework/sheet.js";
import { Stage } from "../stage/stage.js";
import { isOwnTable } from "../toy/linking.js";
import { Address } from "./address.js";
import { laidOut } from "./blocks.js";
import { PendingEdits } from "./edits.js";
import { Files } from "./files.js";
import { differences, exists, nearest, nearestInstance } from "./finding.js";
import { menuOf, PHONE } from "./menu.js";
import { replacements } from "./notices.js";
import { pictureFor } from "./pictures.js";
import { followChanges } from "./shell.js";
import { StoredAnswers } from "./stored.js";
import { unpack } from "./unpack.js";

/** @import { Settings } from "../types.js" */
/** @import { Target } from "./blocks.js" */
/** @import { StoredScreen, Found } from "./finding.js" */
/** @typedef {{picture: import("./pictures.js").Picture, edits: PendingEdits, holder: HTMLElement, layout: string}} Mount */

const isPresenting = (/** @type {string} */ name) => name === "present" || name === "hide";

/** @param {Settings} settings @param {(name: string) => boolean} keep @returns {Settings} */
function only(settings, keep) {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => keep(name)));
}

/** @param {Settings} settings @param {Target} target @returns {Settings} */
function after(settings, { changes, anew }) {
  const kept = only(settings, (name) => !anew || isPresenting(name));
  const all = /** @type {Settings} */ ({ ...kept, ...changes });
  return only(all, (name) => all[name] !== null);
}

/** @param {Target} target */
const leavesLesson = ({ changes }) => changes.lesson === null;

/** @param {any[]} blocks @returns {any} The view of the picture among them. */
function viewIn(blocks) {
  return blocks.map((block) => block.view ?? viewIn(block.blocks ?? [])).find(Boolean);
}

/** @param {Target} target @param {StoredScreen} entry */
function isShown({ page, changes }, entry) {
  const agrees = Object.entries(changes).every(([name, text]) => text === null || entry.read[name] === text);
  return page === entry.page && agrees;
}

class Site {
  page = "";
  /** All that the visitor has chosen, also where this screen does not read or cannot show it. @type {Settings} */
  settings = {};
  /** @type {StoredScreen[]} */
  #entries = [];
  /** @type {(Target & {label: string, section?: string})[]} */
  #menu = [];
  /** @type {(Found & {screen: any, said: string[]}) | undefined} */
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
    this.address = new Address(this.base || undefined);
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
    const [first] = this.#entries;
    const fromAddress = () => {
      const { page, settings } = this.address.read();
      const linked = page || this.base ? only(settings, (name) => !isAnswer(name)) : first.stated;
      // The history's entry also has the choices that its screen could not show.
      const kept = history.state?.settings;
      this.settings = kept ?? linked;
      this.#open(page || first.page, { ...kept, ...linked }, kept ? "return" : "link");
    };
    addEventListener("popstate", fromAddress);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw(true));
    PHONE.addEventListener("change", () => this.#draw(false));
    fromAddress();
  }

  get read() {
    return this.#shown?.entry.read ?? {};
  }

  /** Whether a control leads to a screen. Choices made elsewhere, or in the picture, can give way. @param {Target} target */
  has(target) {
    // A lesson's settings need not exist outside it, so leaving goes to the nearest screen, or the list of lessons.
    if (leavesLesson(target))
      return this.#entries.some(({ page, read }) => !read.lesson && [target.page, "lessons"].includes(page));
    const local = this.#shown?.entry.local ?? {};
    const around = only(this.#shown?.shown ?? {}, (name) => !(name in local));
    return exists(this.#entries, target.page, after(around, target));
  }

  /** @param {Target} wanted */
  go(wanted) {
    const { onceNoted } = wanted;
    const target = onceNoted && onceNoted.note in this.answers.all() ? onceNoted.target : wanted;
    // At once, so that a quick second change builds on this one.
    this.settings = this.answers.keep(after(this.settings, target));
    const isIncluded = this.#entries.some(({ page, read }) => !read.lesson && page === target.page);
    const page = leavesLesson(target) && !isIncluded ? "lessons" : target.page;
    this.#open(page, this.settings, "click", Object.keys(target.changes));
  }

  /** After the screen could not be loaded. */
  retry() {
    this.files.retry();
    this.#open(this.page, this.settings, "return");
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

  /** The nearest screen, loaded. @param {string} page @param {Settings} asked @param {string[]} chosen
   * @returns {Promise<Found & {screen: any}>} */
  async #find(page, asked, chosen) {
    const found = nearest(this.#entries, page, asked, chosen);
    const { entry, shown } = found;
    const screen = await this.files.load(entry.file);
    const isOwnInstance = !differences(entry, shown).some((name) => name === "row" || name === "edit");
    if (!shown.edit || isOwnInstance) return { ...found, screen };
    const view = viewIn(screen.blocks);
    if (!view) return { ...found, screen }; // it could not be loaded, and says so
    const plane = await this.files.load(screen.frames[view.plane]);
    if (plane.blocks) return { ...found, screen: plane }; // likewise
    const instance = nearestInstance(shown, view, plane);
    if (instance.edit === shown.edit) return { ...found, screen };
    const moved = await this.#find(page, { ...asked, ...instance }, chosen);
    return { ...moved, replaced: ["edit", ...moved.replaced] };
  }

  /**
   * @param {string} page @param {Settings} asked
   * @param {"click" | "link" | "return"} cause A return is a reload, Back or Forward.
   * @param {string[]} [chosen] The settings that a click has just changed.
   */
  async #open(page, asked, cause, chosen = []) {
    const turn = ++this.#turn;
    this.#main.ariaBusy = "true";
    const found = await this.#find(page, asked, chosen);
    if (turn !== this.#turn) return;
    this.#main.ariaBusy = "false";
    const [{ entry, shown, screen }, before] = [found, this.#shown];
    // A choice that this screen cannot show waits for one that can. A link's bad value does not.
    const settled = only(shown, (name) => cause === "link" || chosen.includes(name) || !(name in this.settings));
    this.settings = { ...this.settings, ...settled };
    const said = replacements(found, screen.labels ?? {});
    if (entry.page !== page && (cause === "click" || !entry.read.lesson))
      said.unshift("That page is not included here.");
    const isSamePage = cause === "click" && entry.page === this.page;
    this.#notice.textContent = said.filter((sentence) => !(isSamePage && before?.said.includes(sentence))).join(" ");
    // The toy example's menu shows whether its table has been edited.
    const isNew =
      !before || screen !== before.screen || isOwnTable(before.shown, entry.read) !== isOwnTable(shown, entry.read);
    if (entry.page !== this.page && cause === "click") scrollTo(0, 0);
    [this.page, this.#shown, this.files.frames] = [entry.page, { ...found, said }, screen.frames];
    this.#remember(cause === "click");
    // What was noted when a solution was first shown is final.
    const stored = this.answers.all();
    const notes = Object.entries(this.#panel()?.notes ?? {});
    this.answers.keep(Object.fromEntries(notes.filter(([name]) => !(name.endsWith(":shown") && name in stored))));
    this.#draw(isNew);
  }

  /** @param {boolean} isStep */
  #remember(isStep) {
    if (!this.#shown) return;
    const { shown } = this.#shown;
    const linked = { ...only(shown, (name) => shown[name] !== ""), ...only(this.settings, isPresenting) };
    const isHome = this.page === this.#entries[0].page;
    const state = { settings: this.settings, unstored: this.answers.unstored };
    this.address.write(this.base && isHome ? "" : this.page, linked, state, isStep);
  }

  /** @param {boolean} isNew Whether the page's own blocks have changed. */
  #draw(isNew) {
    if (!this.#shown) return;
    const { entry, screen, shown } = this.#shown;
    const focused = document.activeElement instanceof HTMLElement ? document.activeElement.dataset.name : undefined;
    const focusedInPicture = document.activeElement?.shadowRoot?.activeElement;
    const opened = [...document.querySelectorAll("details[open] > summary")].map(({ textContent }) => textContent);
    const guide = this.#panel();
    const apart = differences(entry, shown).filter((name) => name !== "method");
    document.documentElement.classList.toggle("presenting", this.settings.present === "true");
    // The guide's words were computed for the screen's own settings, so they are marked when those have changed.
    const instanceOnly = apart.every((name) => name === "row" || name === "edit" || name.endsWith("_view"));
    this.#guide.dataset.apart = apart.length ? (instanceOnly ? "instance" : "all") : "";
    this.#guide.hidden = !guide;
    this.#guide.replaceChildren(...laidOut(guide?.blocks ?? [], this));
    const current = this.#menu.find((target) => isShown(target, entry)); // Start comes before the page that it is on
    const items = this.#menu.map((target) => ({
      button: this.#menuButton(target, target === current, Boolean(entry.read.lesson)),
      section: target.section,
    }));
    this.#nav.replaceChildren(...(items.length > 1 ? menuOf(items, Boolean(guide)) : []));
    if (isNew) this.#main.replaceChildren(...laidOut(screen.blocks, this));
    if (focusedInPicture instanceof HTMLElement) focusedInPicture.focus({ preventScroll: true });
    this.#showPicture();
    for (const named of document.querySelectorAll("[data-name]")) {
      if (!(named instanceof HTMLElement)) continue;
      if (opened.includes(named.textContent) && named.parentElement instanceof HTMLDetailsElement)
        named.parentElement.open = true;
      if (named.dataset.name === focused) named.focus({ preventScroll: true });
    }
  }

  /** @param {Target & {label: string}} target @param {boolean} current @param {boolean} inLesson */
  #menuButton(target, current, inLesson) {
    const leaving = { ...target, anew: inLesson }; // a lesson's screens exist only within it
    const choose = () => {
      const popover = this.#nav.querySelector("details[open]");
      popover?.removeAttribute("open");
      popover?.querySelector("summary")?.focus();
      this.go(leaving);
    };
    return button(target.label, choose, { "aria-pressed": `${current}`, "data-name": target.label });
  }

  /** The picture stays while its kind does, so that a drag or the keyboard's focus outlasts a new screen. @param {any} view */
  picture(view) {
    this.#view = view;
    if (this.#mount?.layout === view.layout) return /** @type {Mount} */ (this.#mount).holder;
    this.#mount?.picture.remove();
    const edits = new PendingEdits((pending) => {
      const edit = pending[pending.length - 1];
      edits.settle(edit.id);
      this.go({ page: edit.page ?? this.page, changes: edit.changes ?? {} });
    });
    const [picture, holder] = [pictureFor(view, { edits, frames: this.files, saved: true }), box("picture")];
    const root = holder.attachShadow({ mode: "open" });
    explainTermsIn(root);
    keepFocusIn(root);
    closePopoversIn(root);
    root.append(element("style", {}, this.style), picture.element);
    this.#mount = { picture, edits, holder, layout: view.layout };
    return holder;
  }

  async #showPicture() {
    const [mount, view, found] = [this.#mount, this.#view, this.#shown];
    if (!found || !mount?.holder.isConnected) {
      mount?.picture.remove();
      this.#mount = undefined;
      return;
    }
    const content = view.content ? { ...(await unpack(view.content)).content, message: "" } : this.#withTabs(view);
    const apart = differences(found.entry, found.shown);
    const linked = only(found.shown, (name) => apart.includes(name) || !(name in found.entry.read));
    if (found === this.#shown) mount.picture.show(this.#withoutHidden(content), linked);
  }

  /** A picture's content, without the layers that presentation mode hides. @param {any} content */
  #withoutHidden(content) {
    const { present, hide } = this.settings;
    if (present !== "true" || !hide || !content.hidden) return content;
    const hidden = [...content.hidden, ...hide.split(",")];
    const methods = content.methods?.map((/** @type {import("../types.js").Method} */ method) => ({
      ...method,
      controls: method.controls.filter(({ setting }) => !hidden.includes(setting)),
    }));
    return { ...content, hidden, methods };
  }

  /** A stage's view, with only the tabs that lead to a screen. @param {any} view */
  #withTabs(view) {
    const leadsOn = (/** @type {string} */ tab) =>
      !view.names?.tab || this.has({ page: this.page, changes: { [view.names.tab]: tab } });
    return { ...view, options: { ...view.options, tab: only(view.options.tab, leadsOn) } };
  }
}

/** @param {import("./files.js").Source} source @param {string} style @param {import("../drawing/terms.js").Term[]} glossary */
export async function start(source, style, glossary) {
  startGlossary(glossary);
  closePopoversIn(document);
  await new Site(source, style).start();
  followChanges();
}
