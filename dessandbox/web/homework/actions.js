// What a student can do with her answers: hand them in, load them from a file, and delete them.

import { box, button, count, element, saveFile } from "../drawing/dom.js";
import { handInFile, readHandIn } from "./handin.js";
import { answered, answerTo, namesFor, prefixOf, STUDENT } from "./sheet.js";

/** @import { Settings } from "../types.js" */
/** @import { Answers, Changes, Opening, Sheet } from "./sheet.js" */

const TYPING_PAUSE = 400;

/** Says what has happened, or asks what to do. A sandboxed frame may not open the browser's own dialogs. */
export class Status {
  element = element("div", { class: "outcome", role: "status" });

  /** @param {string} text */
  say(text) {
    this.element.replaceChildren(...(text ? [element("p", {}, text)] : []));
    if (text) this.element.scrollIntoView({ block: "nearest" });
  }

  /** Whether she chose `yes`. @param {string} question @param {string} yes @param {string} no @returns {Promise<boolean>} */
  ask(question, yes, no) {
    return new Promise((resolve) => {
      const choice = (/** @type {string} */ label) =>
        button(label, () => {
          this.say("");
          resolve(label === yes);
        });
      const refusal = choice(no);
      this.element.replaceChildren(element("p", {}, question), box("actions", choice(yes), refusal));
      refusal.focus();
    });
  }
}

/** Her name, and the button that saves the file. */
export class HandIn {
  #field = element("input", { type: "text", maxlength: "200", autocomplete: "name" });
  #isTyping = false;
  #timer = 0;

  /** @param {Sheet} sheet @param {Answers} answers @param {Status} status */
  constructor(sheet, answers, status) {
    this.sheet = sheet;
    this.answers = answers;
    this.status = status;
    this.#field.addEventListener("input", () => {
      this.#isTyping = true;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#storeName(), TYPING_PAUSE);
    });
    this.#field.addEventListener("keydown", ({ key }) => key === "Enter" && this.#save());
    const saving = button("Hand in", () => this.#save(), { class: "main" });
    this.element = box("hand-in", element("label", {}, "Your name", this.#field), saving);
  }

  /** @param {Settings} all */
  show(all) {
    if (!this.#isTyping) this.#field.value = all[STUDENT] ?? "";
  }

  /** A name that was not typed here is not stored, since another tab may have a newer one. */
  async #storeName() {
    clearTimeout(this.#timer);
    const name = this.#field.value;
    await this.answers.change(this.#isTyping ? { [STUDENT]: name } : {});
    if (this.#field.value === name) this.#isTyping = false;
  }

  async #save() {
    await this.#storeName();
    const [all, { sheet, status }] = [this.answers.all(), this];
    if (!all[STUDENT]?.trim()) {
      status.say("Enter your name first, so that your teacher knows whose answers these are.");
      this.#field.focus();
      return;
    }
    const { name, text } = handInFile(all, sheet);
    saveFile(name, text);
    const held = `${answered(all, sheet).length} of ${count(sheet.questions.length, "answer")}`;
    status.say(`Saved ${name}, with ${held}. Send it to your teacher from your downloads.`);
  }
}

/** The file fills in what is unanswered here. Where both have an answer, she chooses. @param {File} file @param {Sheet[]} sheets @param {Answers} answers @param {Status} status */
async function load(file, sheets, answers, status) {
  const { sheet, loaded } = await readHandIn(file, sheets);
  await answers.change({});
  const all = answers.all();
  const inFile = answered(loaded, sheet);
  const differing = inFile.filter((one) => ![answerTo(loaded, sheet, one), ""].includes(answerTo(all, sheet, one)));
  const [name, ownName] = [loaded, all].map((one) => one[STUDENT]?.trim());
  const conflicts = [
    ...(differing.length ? [count(differing.length, "answer")] : []),
    ...(name && ownName && name !== ownName ? ["the name"] : []),
  ];
  const question = `The file differs from what is here in ${conflicts.join(" and ")}.`;
  const prefersFile = !conflicts.length || (await status.ask(question, "Use the file's", "Keep mine"));
  const taken = inFile.filter((one) => prefersFile || !differing.includes(one));
  /** @type {Changes} */
  const changes = Object.fromEntries(
    taken.flatMap((one) => namesFor(sheet, one)).map((key) => [key, loaded[key] ?? null]),
  );
  if (name && (prefersFile || !ownName)) changes[STUDENT] = name;
  await answers.change(changes);
  const kept = taken.filter((one) => answerTo(answers.all(), sheet, one) === answerTo(loaded, sheet, one));
  status.say(`Loaded ${count(kept.length, "answer")} to “${sheet.title}”.`);
}

/** @param {Sheet[]} sheets The lessons that the file may be for. @param {Answers} answers @param {Status} status */
export function loadButton(sheets, answers, status) {
  const picker = element("input", { type: "file", hidden: "" });
  picker.addEventListener("change", async () => {
    const file = picker.files?.[0];
    if (!file) return;
    picker.value = ""; // so that the same file can be chosen again
    await load(file, sheets, answers, status).catch(({ message }) =>
      status.say(`${file.name} was not loaded. ${message}`),
    );
  });
  return element(
    "span",
    {},
    button("Load a hand-in file", () => picker.click()),
    picker,
  );
}

/** @param {Sheet} sheet @param {Answers} answers @param {Status} status @param {Opening} [opening] Where to go afterwards. */
export function startAgainButton(sheet, answers, status, opening) {
  return button("Start again", async () => {
    if (!(await status.ask("Delete your answers to this lesson?", "Delete", "Cancel"))) return;
    await answers.change({});
    const names = Object.keys(answers.all()).filter((name) => name.startsWith(prefixOf(sheet)));
    await answers.change(Object.fromEntries(names.map((name) => [name, null])), opening);
  });
}
