// The members beside a map of one member's predictions, with the tools to switch, add, place and draw them.

import { box, button, count, element, setText } from "../drawing/dom.js";
import { FittedPicture } from "../drawing/fit.js";
import { inLayer, showLayers } from "../drawing/layering.js";
import { regions } from "../map/backdrop.js";
import { classKeys, lines, partedRows, rings, rows, star } from "../map/layers.js";
import { Stroke } from "../map/stroke.js";
import { AddForm, control } from "./forms.js";
import { Roster } from "./roster.js";

/** @import { Field } from "./forms.js" */
/** @import { Layer } from "../map/map.js" */
/** @import { Listed } from "./roster.js" */
/** @import { ClassStyle, Extent, Numbers, Point } from "../types.js" */
/** @typedef {{wrong: Numbers, regions?: Numbers, square?: boolean, line?: Numbers, spot?: Point}} Picture */
/** @typedef {Listed & {picture: Picture | null, fields: Field[]}} Member */
/**
 * @typedef {object} Content As `hand.workbench` makes it.
 * @property {Extent} plane
 * @property {ClassStyle[]} classes
 * @property {Numbers} points The validation rows.
 * @property {Numbers} codes
 * @property {{points: Numbers, codes: Numbers, parts: Numbers} | null} every All the rows, if they are few.
 * @property {Numbers} missed Where no member is right.
 * @property {Member[]} members
 * @property {string} chosen
 * @property {string} about
 * @property {ConstructorParameters<typeof AddForm>[0] | null} offer Only for a pool by hand.
 * @property {boolean} canEdit
 * @property {boolean} canUndo
 * @property {boolean} tools
 * @property {string} message
 * @property {string[]} hidden The layers that are off.
 */

/** A link names a member by its position among these. @param {Content} content */
function namesOn({ members }) {
  return members.filter(({ on }) => on).map(({ name }) => name);
}

export class Workbench extends FittedPicture {
  /** @type {Content | undefined} */
  #content;
  /** @type {AddForm | undefined} */
  #form;
  /** @type {string | undefined} */
  #pointed;
  /** A member that is off can be looked at, though no link names it. @type {string | undefined} */
  #picked;
  #fieldsOf = "";
  #stroke = new Stroke(
    () => this.#drawStroke(),
    (path) => this.#ended(path),
  );
  #roster = new Roster({
    point: (name) => {
      this.#pointed = name;
      this.#drawMap();
    },
    choose: (name) => this.#send("choose", { name }),
    turn: (name, on) => this.#send("switch", { name, on }),
    remove: (name) => this.#send("remove", { name }),
  });
  #edit = button("Edit by hand", () => this.#send("by-hand"), { title: "Keep these members, and add or remove some." });
  #allOn = button("All on", () => this.#send("all-on"));
  #undo = button("Undo", () => this.#send("undo", { subject: "pool" }));
  #title = element("b");
  #fields = box("fields");
  #about = element("p", { class: "caption", role: "status" });
  #size = element("p", { class: "caption" });
  #head = box("kit", this.#size, this.#allOn, this.#edit, this.#undo);
  #list = inLayer("list", box("list", this.#head, this.#roster.element));
  #mapHead = box("kit", this.#title, this.#fields);
  #picture = box("shown", this.#mapHead, this.#stroke.map.element, this.#about);
  element = box("stage workbench", box("whole", this.#list, this.#picture));

  /** @param {Content} computed @param {Record<string, string>} [linked] Settings that it was not computed for. */
  show(computed, linked = {}) {
    const content = { ...computed, chosen: namesOn(computed)[Number(linked.member)] ?? computed.chosen };
    const before = this.#content;
    this.#content = content;
    if (content.chosen !== before?.chosen && !this.edits.pending.length) this.#picked = undefined;
    if (!this.#form || JSON.stringify(content.offer) !== JSON.stringify(before?.offer)) {
      this.#form?.element.remove();
      const add = (/** @type {Record<string, unknown>} */ details) => this.#send("add", details);
      this.#form = content.offer ? new AddForm(content.offer, add, () => this.#update()) : undefined;
      if (this.#form) this.#list.prepend(inLayer("new-member", this.#form.element));
    }
    this.#stroke.map.sketching = Boolean(content.offer) && content.plane.flat;
    this.element.classList.toggle("inert", !this.#stroke.map.sketching);
    // What is drawn on the map can be undone even where a lesson leaves out the list.
    const undoPlace = content.hidden.includes("list") ? this.#mapHead : this.#head;
    if (this.#undo.parentNode !== undoPlace) undoPlace.append(this.#undo);
    inLayer("map", this.#picture);
    inLayer(content.message ? "" : "hint", this.#about);
    showLayers(this.element, content.hidden);
    if (before && `${before.hidden}` !== `${content.hidden}`) this.#stroke.map.fade();
    this.adapt();
    this.#stroke.map.setExtent(content.plane, !content.hidden.includes("ticks"));
    this.#update();
  }

  /** @param {string} what @param {Record<string, any>} [details] */
  #send(what, details) {
    if (what === "choose") this.#picked = details?.name;
    else if (what !== "switch" && what !== "change") this.#picked = undefined;
    const position = this.#content ? namesOn(this.#content).indexOf(details?.name) : -1;
    if (what !== "choose") this.edits.send(what, details);
    // The server goes by the name, since the pool may change meanwhile. A site makes the `changes`.
    else if (position >= 0) this.edits.send(what, { ...details, changes: { member: `${position}` } });
    this.#update();
  }

  /** @param {Content} content */
  #chosen({ members, chosen }) {
    return members.find(({ name }) => name === this.#picked) ?? members.find(({ name }) => name === chosen);
  }

  #update() {
    const content = this.#content;
    if (!content) return;
    const { pending } = this.edits;
    const members = content.members
      .filter(({ name }) => !pending.some((edit) => edit.do === "remove" && edit.name === name))
      .map((member) => {
        const turned = pending.findLast((edit) => edit.do === "switch" && edit.name === member.name);
        return turned ? { ...member, on: turned.on } : member;
      });
    const chosen = this.#chosen(content);
    this.#roster.update(members, chosen?.name ?? "", { switches: content.tools, removal: Boolean(content.offer) });
    const on = members.filter((member) => member.on).length;
    const size = `${on < members.length ? `${on} of ` : ""}${count(members.length, "member")}`;
    setText(this.#size, `${size}, with validation accuracy`);
    this.#edit.hidden = !content.canEdit;
    this.#undo.hidden = !content.tools || !(content.canUndo || content.offer);
    this.#undo.disabled = !content.canUndo;
    this.#allOn.hidden = !content.tools || on === members.length;
    const kind = this.#stroke.map.sketching && this.#form?.kind.chosen.name;
    const hint = kind ? `Click to put an expert (${kind}) on the map, or drag to draw a line.` : content.about;
    setText(this.#about, content.message || hint);
    this.#about.classList.toggle("trouble", content.message !== "");
    if (chosen) this.#showFields(chosen, content.message);
    this.#drawMap();
    this.#drawStroke();
  }

  /** @param {Member} member @param {string} refusal After a refused edit, the fields go back to the member's values. */
  #showFields({ name, fields }, refusal) {
    const shown = JSON.stringify([name, fields, refusal]);
    if (shown === this.#fieldsOf) return;
    this.#fieldsOf = shown;
    const change = (/** @type {Record<string, string>} */ words) => this.#send("change", { name, words });
    const made = fields.map((field) => control(field, (value) => change({ [field.name]: value })).element);
    this.#fields.replaceChildren(...made);
    if (fields[0]?.options) {
      const [one, other] = fields;
      this.#fields.append(button("Swap", () => change({ [one.name]: other.value, [other.name]: one.value })));
    }
  }

  #drawMap() {
    const content = this.#content;
    if (!content) return;
    const { members, classes, points, codes, every, missed, offer } = content;
    const chosen = this.#chosen(content);
    const member = members.find(({ name, picture }) => name === this.#pointed && picture) ?? chosen;
    const picture = member?.picture;
    setText(this.#title, `${member?.name}${member?.on ? "" : " (off)"}`);
    this.#fields.hidden = member !== chosen;
    /** @type {Layer[]} */
    const layers = [{ keys: classKeys(classes), draw() {} }];
    const shows = (/** @type {string} */ layer) => !content.hidden.includes(layer);
    if (picture?.regions && shows("background")) layers.push(regions(picture.regions, classes, picture.square));
    const others = members.flatMap((other) => (other.on && other.picture?.line ? [other.picture.line] : []));
    if (offer && shows("boundaries")) layers.push(lines(others, "", { width: 1.2, opacity: 0.4 }));
    if (shows("points")) {
      layers.push(every ? partedRows(every.points, every.codes, every.parts, classes) : rows(points, codes, classes));
    }
    if (picture && shows("mistakes")) layers.push(rings(points, "Its mistakes", "wrong", (row) => picture.wrong[row]));
    if (shows("missed") && missed.includes(1) && members.filter(({ on }) => on).length > 1) {
      layers.push(rings(points, "Nobody is right", "ink", (row) => missed[row], 2.6));
    }
    if (picture?.line && shows("boundaries")) layers.push(lines([picture.line], "", { width: 3 }));
    if (picture?.spot) layers.push(star(picture.spot, true));
    this.#stroke.map.draw(layers);
  }

  #drawStroke() {
    const { map, path, pointer } = this.#stroke;
    const { pending } = this.edits;
    const segments = pending.filter((edit) => edit.do === "draw").map(({ from, to }) => [...from, ...to]);
    if (path.length) segments.push([...path[0], ...path[path.length - 1]]);
    const spots = pending.flatMap(({ at }) => (at ? [at] : []));
    if (pointer && map.area.matches(":focus-visible")) spots.push(pointer);
    map.drawMoving([lines(segments, "", { width: 3 }), ...spots.map((at) => star(at, true))]);
  }

  /** @param {Point[]} path */
  #ended(path) {
    if (!this.#stroke.isTap(path)) return this.#send("draw", { from: path[0], to: path[path.length - 1] });
    const details = this.#form?.read(true);
    if (details) this.#send("add", { ...details, count: "1", at: path[0] });
  }
}
