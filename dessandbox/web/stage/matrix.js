// Who is selected: a line for each test instance, and a column for each member.

import { Canvas } from "../drawing/canvas.js";
import { box, clamp, element, setText } from "../drawing/dom.js";
import { FittedPicture } from "../drawing/fit.js";
import { standing } from "./lookup.js";

/** @import { Host, Numbers } from "../types.js" */
/** @typedef {{rows: Numbers, members: string[], used: Numbers, selected: Numbers, inTie: Numbers,
 *   families: [string, number][]}} Content */

const MAX_NAMED = 40;
/** Red, green, blue and opacity for each `standing`. */
const SHADES = [
  [125, 95, 224, 12],
  [125, 95, 224, 255],
  [100, 116, 139, 50],
  [100, 116, 139, 190],
];

export class Matrix extends FittedPicture {
  /** @type {Content | undefined} */
  #content;
  #line = 0;
  #picture = element("canvas");
  #labels = new Canvas(() => this.#draw());
  #cursor = box("cursor");
  #area = element("div", { class: "area", role: "application", "aria-label": "Who is selected", tabindex: "0" });
  #about = element("p", { class: "caption", role: "status" }, "\u00a0");
  element = box("stage matrix", box("whole", box("plot", this.#labels.element, this.#area), this.#about));

  /** @param {Host} host */
  constructor(host) {
    super(host);
    const area = this.#area;
    area.append(this.#picture, this.#cursor);
    const point = (/** @type {MouseEvent} */ event) => {
      const { left, top, width, height } = area.getBoundingClientRect();
      this.#mark(((event.clientY - top) / height) * (this.#content?.rows.length ?? 0), (event.clientX - left) / width);
    };
    const open = () => {
      const changes = { row: `${this.#content?.rows[this.#line]}`, edit: null };
      host.edits.send("set", { changes, page: "explore" });
    };
    area.addEventListener("pointermove", (event) => event.pointerType !== "touch" && point(event));
    area.addEventListener("click", (event) => {
      point(event);
      open();
    });
    area.addEventListener("keydown", (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (step) this.#mark(this.#line + step);
      else if (event.key === "Enter") open();
      else return;
      event.preventDefault();
    });
  }

  /** @param {Content} content */
  show(content) {
    this.#content = content;
    this.adapt();
    const image = new ImageData(content.members.length, content.rows.length);
    const shades = new Uint32Array(Uint8Array.from(SHADES.flat()).buffer);
    new Uint32Array(image.data.buffer).set(
      Uint32Array.from(content.selected, (_, at) => shades[standing(content, at)]),
    );
    const legend = "Purple: selected. Dark grey: won a tie, by the pool's order. Light grey: lost one.";
    setText(this.#about, content.inTie.includes(1) ? legend : "\u00a0");
    Object.assign(this.#picture, { width: image.width, height: image.height });
    this.#picture.getContext("2d")?.putImageData(image, 0, 0);
    this.#draw();
  }

  /** @param {number} line @param {number} [across] From 0 to 1. */
  #mark(line, across) {
    if (!this.#content) return;
    const { rows, members, used } = this.#content;
    this.#line = clamp(Math.floor(line), 0, rows.length - 1);
    this.#cursor.style.cssText = `display:block;top:${(100 * this.#line) / rows.length}%;height:${100 / rows.length}%`;
    const member = clamp(Math.floor((across ?? 0) * members.length), 0, members.length - 1);
    const detail =
      across === undefined ? "" : ` · ${members[member]} is used for ${Math.round(100 * used[member])}% of all`;
    setText(this.#about, `Test row ${rows[this.#line]}${detail}`);
  }

  #draw() {
    const canvas = this.#labels;
    if (!this.#content || !canvas.begin()) return;
    const { rows, members, used, families } = this.#content;
    const { em, pen, colours } = canvas;
    const named = members.length <= MAX_NAMED && canvas.width / members.length > em;
    const [left, top, foot] = [3 * em, 3.5 * em, (named ? 5.5 : 1.5) * em];
    const [pitch, bottom] = [(canvas.width - left) / members.length, canvas.height - foot];
    this.#area.style.inset = `${top}px 0 ${foot}px ${left}px`;
    // Where cells are smaller than pixels they are averaged, so that none drops out of sight.
    this.#picture.style.imageRendering = pitch >= 1 && rows.length <= bottom - top ? "pixelated" : "auto";
    const [barWidth, barRoom] = [pitch - (pitch > 5 ? 1 : 0), top - 6];
    used.forEach((share, at) => {
      canvas.fill(colours.soft, 0.5, left + at * pitch, barRoom * (1 - share), barWidth, barRoom * share);
    });
    canvas.write("100%", left - 5, 0.5 * em, { align: "right" });
    canvas.write("Used", left - 5, top - em, { align: "right" });
    canvas.writeUp("Test rows, with similar ones together", left - em, (top + bottom) / 2, bottom - top);
    let x = left;
    pen.beginPath();
    for (const [family, size] of families) {
      const room = size * pitch;
      if (!named) canvas.write(`${family} (${size})`, x + room / 2, bottom + 0.8 * em, { align: "center", room });
      pen.moveTo(x, 0);
      pen.lineTo(x, bottom + em);
      x += room;
    }
    canvas.stroke(colours.soft, 1, 0.8, [3, 3]);
    for (const [at, name] of named ? members.entries() : []) {
      const length = Math.min(canvas.measure(name), foot - 4);
      canvas.writeUp(name, left + (at + 0.5) * pitch, bottom + 4 + length / 2, foot - 4);
    }
  }
}
