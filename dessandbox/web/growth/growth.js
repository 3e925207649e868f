// A pool as it is built: the newest member on the rows that it learned from, the vote so far, and its curve.

import { box, element, setText } from "../drawing/dom.js";
import { FittedPicture } from "../drawing/fit.js";
import { inLayer, mayMove, showLayers } from "../drawing/layering.js";
import { regions } from "../map/backdrop.js";
import { cached, classKeys, lines, rings, rows } from "../map/layers.js";
import { PlaneMap } from "../map/map.js";
import { asPercent, GrowthCurve } from "./curve.js";
import { Player } from "./player.js";
import { sizedRows } from "./sample.js";

/** @import { Key, Layer } from "../map/map.js" */
/** @import { ClassStyle, Extent, Numbers } from "../types.js" */
/** @typedef {{points: Numbers, codes: Numbers, about: string}} Rows */
/**
 * @typedef {object} Content As `growth.pool_growth` makes it. Tables have a row for each member.
 * @property {Extent} plane
 * @property {ClassStyle[]} classes
 * @property {string[]} names
 * @property {Rows & {sizes: Numbers | null, usualSize: number, sizeKeys?: string[], wrong: Numbers | null, sentences: string[]}} newest
 * @property {Rows & {wrong: Numbers}} vote
 * @property {string} voteName
 * @property {import("./curve.js").Scores} scores
 * @property {{member: Numbers, vote: Numbers, square: Numbers, lines: Numbers[]} | null} cells Only for a flat map.
 * @property {number} built
 * @property {string[]} hidden The layers that are off.
 */

const NARROW = 700; // pixels, as in the style sheet
const RESIZING = 300; // milliseconds in which the rows take their next sizes

/** One member's row of a table. @param {Numbers} table @param {number} member @param {Content} content */
function rowOf(table, member, { names }) {
  const width = table.length / names.length;
  return table.subarray(member * width, (member + 1) * width);
}

/** @param {Layer} layer @returns {Layer} */
function withoutKeys(layer) {
  return { ...layer, keys: [] };
}

/** The legend of the newest member's rows. It is the same for all members, so that the map stays in place.
 * @param {Content} content @returns {Key[]} */
function rowKeys({ classes, newest, hidden }) {
  const meanings = [...new Set(newest.sizeKeys)].filter(Boolean);
  const keys = [...classKeys(classes), ...meanings.map((name) => ({ glyph: "⬤", colour: "var(--soft)", name }))];
  if (newest.sizes?.includes(0)) keys.push({ glyph: "·", colour: "var(--soft)", name: "Left out" });
  if (newest.wrong && !hidden.includes("mistakes")) {
    keys.push({ glyph: "○", colour: "var(--wrong)", name: "Its mistakes" });
  }
  return keys;
}

export class PoolGrowth extends FittedPicture {
  /** @type {Content | undefined} */
  #content;
  /** @type {Key[]} */
  #rowKeys = [];
  /** @type {Layer} */
  #validationRows = cached([]);
  /** The sizes of the rows as they are drawn now. @type {Float32Array | undefined} */
  #scales;
  #drawnMember = -1;
  #frame = 0;
  #player = new Player({
    draw: () => this.#drawSoon(),
    commit: (built) => this.edits.set({ built: `${built}` }),
  });
  #sentence = element("p", { class: "sentence" });
  #newestTitle = element("b");
  #newestMap = new PlaneMap(() => {});
  #voteTitle = element("b", { role: "status" });
  #voteMap = new PlaneMap(() => {});
  #curve = new GrowthCurve();
  element = box(
    "stage growth inert",
    box(
      "whole",
      inLayer("built", this.#player.element),
      inLayer("finding", this.#sentence),
      box(
        "panels",
        inLayer("map", box("panel newest", this.#newestTitle, this.#newestMap.element)),
        inLayer(
          "vote curve",
          box(
            "so-far",
            inLayer("vote", box("panel", this.#voteTitle, this.#voteMap.element)),
            inLayer("curve", this.#curve.element),
          ),
        ),
      ),
    ),
  );

  /** @param {import("../types.js").Host} host */
  constructor(host) {
    super(host);
    this.#voteMap.area.ariaLabel = "Map of the vote";
    for (const { area } of [this.#newestMap, this.#voteMap]) {
      area.role = "img";
      area.removeAttribute("tabindex");
    }
    new ResizeObserver(() => this.#setExtents()).observe(this.element);
  }

  /** @param {Content} content @param {Record<string, string>} [linked] Settings that it was not computed for. */
  show(content, linked = {}) {
    const before = this.#content;
    const identity = (/** @type {Content} */ { names, scores }) => `${names}|${scores.member}|${scores.vote}`;
    const isNewPool = !before || identity(before) !== identity(content);
    this.#content = content;
    this.#rowKeys = rowKeys(content);
    this.#validationRows = cached([rows(content.vote.points, content.vote.codes, content.classes, { scale: 0.9 })]);
    if (isNewPool) this.#scales = undefined;
    if (isNewPool || !this.edits.pending.length) {
      this.#player.receive(Number(linked.built ?? content.built), content.names.length, isNewPool);
    }
    showLayers(this.element, content.hidden);
    this.adapt();
    this.#setExtents();
    this.#draw(content);
  }

  /** On a phone, the maps have no room for their axes. */
  #setExtents() {
    if (!this.#content) return;
    const { plane, hidden } = this.#content;
    const hasTicks = this.element.clientWidth >= NARROW && !hidden.includes("ticks");
    for (const map of [this.#newestMap, this.#voteMap]) map.setExtent(plane, hasTicks);
  }

  remove() {
    this.#player.stop();
    cancelAnimationFrame(this.#frame);
    super.remove();
  }

  /** A hand can move faster than the screen, so only the last position before a frame is drawn. */
  #drawSoon() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#content && this.#draw(this.#content));
  }

  /** @param {Content} content */
  #draw(content) {
    const { built, isPlaying } = this.#player;
    const member = built - 1;
    cancelAnimationFrame(this.#frame);
    setText(this.#sentence, content.newest.sentences[member]);
    setText(this.#newestTitle, `${content.names[member]}, on ${content.newest.about}`);
    this.#voteTitle.ariaBusy = `${isPlaying}`;
    setText(this.#voteTitle, `${content.voteName} of ${built}: ${asPercent(content.scores.vote[member])}`);
    this.#drawNewest(content, member);
    this.#drawVote(content, member);
    this.#curve.show(content.scores, built, !content.hidden.includes("oracle"));
    this.#drawnMember = member;
  }

  /** @param {Content} content @param {number} member */
  #drawNewest(content, member) {
    const { cells, classes, newest, hidden } = content;
    /** @type {Layer[]} */
    const background = [];
    if (cells && !hidden.includes("background")) {
      background.push(withoutKeys(regions(rowOf(cells.member, member, content), classes, cells.square[member] === 1)));
    }
    if (cells?.lines[member] && !hidden.includes("boundaries")) {
      background.push(lines([cells.lines[member]], "", { width: 2.2 }));
    }
    this.#newestMap.draw(background);
    if (hidden.includes("points")) return this.#newestMap.drawMoving([]);

    const sizes = newest.sizes && rowOf(newest.sizes, member, content);
    const to = Float32Array.from(newest.codes, (_, row) => (sizes ? sizes[row] / newest.usualSize : 1));
    const wrong = newest.wrong && !hidden.includes("mistakes") ? rowOf(newest.wrong, member, content) : undefined;
    const isNext = member === this.#drawnMember + 1 && this.#player.hasTimeFor(RESIZING) && mayMove();
    const from = isNext && this.#scales ? this.#scales : to;
    const start = performance.now();
    const resize = () => {
      const done = from === to ? 1 : Math.min((performance.now() - start) / RESIZING, 1);
      this.#scales = to.map((scale, row) => done * scale + (1 - done) * from[row]);
      this.#newestMap.drawMoving([{ ...sizedRows(newest, classes, this.#scales, wrong), keys: this.#rowKeys }]);
      if (done < 1) this.#frame = requestAnimationFrame(resize);
    };
    resize();
  }

  /** @param {Content} content @param {number} member */
  #drawVote(content, member) {
    const { cells, classes, vote } = content;
    /** @type {Layer[]} */
    const layers = [];
    if (cells) {
      const square = !cells.square.subarray(0, member + 1).includes(0);
      layers.push(withoutKeys(regions(rowOf(cells.vote, member, content), classes, square)));
    }
    layers.push({ ...this.#validationRows, keys: [{ glyph: "", colour: "", name: vote.about }] });
    // Without regions, only the rings show what the vote says.
    if (!cells) {
      const wrong = rowOf(vote.wrong, member, content);
      layers.push(rings(vote.points, "Mistake", "wrong", (row) => wrong[row], 1.2));
    }
    this.#voteMap.draw(layers);
  }
}
