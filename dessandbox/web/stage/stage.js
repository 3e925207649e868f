// The live stage: it holds the settings, and redraws its panels when they, the pointer or the frames change.

import { drawnProbe } from "../display/drawn.js";
import { ShownInstance } from "../display/instance.js";
import { windowed } from "../display/windows.js";
import { matchTheme } from "../drawing/canvas.js";
import { box, sum } from "../drawing/dom.js";
import { fitToWindow } from "../drawing/fit.js";
import { inLayer, showLayers } from "../drawing/layering.js";
import { PlaneMap } from "../map/map.js";
import { memberAt, otherRowAt, pinning, probeAt, stepping } from "../map/pointing.js";
import { Chain } from "./chain.js";
import { Controls } from "./controls.js";
import { Evidence } from "./evidence.js";
import { answerFor, mostBoundaries, pinnedProbe, scoreKey, settingsOf, specOf, unselected } from "./lookup.js";
import { MapLayers } from "./maplayers.js";
import { Members } from "./members.js";
import { failureOf, needsOf } from "./needs.js";
import { Equation, Scores } from "./scores.js";
import { Steps } from "./steps.js";
import { Tools } from "./tools.js";
import { Trouble } from "./trouble.js";
import { Vote } from "./vote.js";

/** @import { Gesture } from "../map/map.js" */
/** @import { Actions, Failure, SceneInfo, Host, RenderState, Plane, Probe, Settings, View } from "../types.js" */

const KEY_DELAY = 400; // a run of key presses is one change
const PATIENCE = 80; // milliseconds for which the last picture stays, while a new answer is on its way
const [LINKED, UNSENT] = [0, Number.POSITIVE_INFINITY];

/** It changes from one step of a lesson, or of "Step through", to the next. @param {RenderState} state */
function subjectOf({ view, upcoming }) {
  return [view.hidden, upcoming, view.layered && view.methods[0].id].join("|");
}

export class Stage {
  /** The visitor's changes that the view does not have yet, each with the id of the edit that sent it. */
  #changes = /** @type {Map<string, {value: string, id: number}>} */ (new Map());
  /** What the pointer is on. @type {Probe | undefined} */
  #pointer;
  /** The last such instance whose answer was at hand. @type {Probe | undefined} */
  #hover;
  /** The one that is being fetched by itself, until the frame of all has come. @type {Probe | undefined} */
  #asked;
  /** @type {number | null} */
  #member = null;
  /** The member whose line on the map the pointer is on. @type {number | null} */
  #crossed = null;
  /** @type {RenderState | undefined} */
  #state;
  #frame = 0;
  #timer = 0;
  #lackingSince = 0;
  #onlyHover = true;
  #layers = new MapLayers();
  #map = new PlaneMap((gesture) => this.#follow(gesture));
  #steps = new Steps(() => this.refresh());
  /** @type {Failure | undefined} */
  #failure;

  /** @param {Host} host @param {View} view */
  constructor(host, view) {
    this.host = host;
    this.view = view;
    /** @type {Actions} */
    const actions = {
      preview: (changes) => this.#preview(changes),
      commit: (changes, delay) => this.#commit(changes, delay),
      withdraw: () => {
        this.forgetParams();
        this.refresh();
      },
      pointAt: (member) => {
        if (member === this.#member) return;
        this.#member = member;
        this.refresh();
      },
      tryEdit: (edit) => this.#tryEdit(edit),
      send: (what, details) => host.edits.send(what, details),
      retry: () => {
        host.frames.retry();
        this.refresh();
      },
    };
    this.notice = new Trouble("notice", actions);
    const [controls, scores, tools] = [new Controls(actions), new Scores(actions), new Tools(actions)];
    this.vote = new Vote(actions, this.#steps.start);
    const middle = view.layout === "diversity" ? new Equation() : new Members(actions);
    const details = view.layout === "chain" ? [new Chain(actions)] : [middle, new Evidence(actions)];
    this.stillPanels = [controls, scores, tools, this.#steps];
    this.movingPanels = [this.vote, ...details];
    inLayer("map", this.#map.element);
    // The chain's map is too small to hold the steps' words, and they are about its panels.
    if (view.layout === "chain") details[0].element.prepend(this.#steps.element);
    else this.#map.plot.append(this.#steps.element);
    const side = box("side", ...this.movingPanels.map((panel) => panel.element));
    this.instance = new ShownInstance(actions, host.saved);
    this.tiles = view.layout === "explore" ? middle.element : undefined;
    const subject = box("subject", this.instance.element, this.#map.element);
    const body = box("body", box("bar", controls.element, scores.element), subject, tools.element, side);
    this.element = box(`stage loading ${view.layout}`, box("whole", body, this.notice.element));
    this.fit = fitToWindow(this.element);
  }

  /** @param {View} view @param {Settings} [linked] Settings of a link that the view was not computed for. */
  show(view, linked = {}) {
    if (view.scene !== this.view.scene) [this.#member, this.#crossed] = [null, null];
    const isOtherMap = view.scene !== this.view.scene || view.plane !== this.view.plane;
    if (isOtherMap || view.hidden.includes("star")) this.#pointer = undefined;
    if (`${view.hidden}` !== `${this.view.hidden}`) [this.#member, this.#crossed] = [null, null];
    if (view.methods.some(({ id }, side) => id !== this.view.methods[side]?.id)) this.forgetParams();
    this.view = view;
    const pending = [UNSENT, ...this.host.edits.pending.map(({ id }) => id)];
    for (const [name, { id }] of this.#changes) if (!pending.includes(id)) this.#changes.delete(name);
    for (const name of Object.keys(settingsOf(view))) {
      const value = linked[view.names?.[name] ?? name];
      if (value !== undefined && !this.#changes.has(name)) this.#changes.set(name, { value, id: LINKED });
    }
    matchTheme(this.element);
    this.fit.measure();
    this.refresh();
  }

  /** Goes back to the view's own values of the method's parameters. */
  forgetParams() {
    for (const name of this.#changes.keys()) if (name.includes(".")) this.#changes.delete(name);
  }

  remove() {
    cancelAnimationFrame(this.#frame);
    clearTimeout(this.#timer);
    this.host.frames.want({ scene: "", now: [], essential: [], pointer: [], later: [] });
    this.fit.stop();
    this.#steps.stop();
    this.element.remove();
    delete document.documentElement.dataset.stageShows;
  }

  refresh() {
    this.#onlyHover = false;
    this.#want();
    this.#schedule();
  }

  #schedule() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#draw();
    });
  }

  /** @param {Settings} changes */
  #change(changes) {
    clearTimeout(this.#timer);
    for (const [name, value] of Object.entries(changes)) this.#changes.set(name, { value, id: UNSENT });
  }

  /** @param {Settings} changes */
  #preview(changes) {
    this.#change(changes);
    this.refresh();
  }

  /** @param {Settings} changes */
  #commit(changes, delay = 0) {
    const send = () => {
      const unsent = [...this.#changes].filter(([, { id }]) => id === UNSENT);
      const linked = unsent.map(([name, { value }]) => [this.view.names?.[name] ?? name, value]);
      const id = this.host.edits.set(Object.fromEntries(linked));
      for (const [, change] of unsent) change.id = id;
    };
    if ("tab" in changes) this.#steps.close();
    this.#change(changes);
    if (delay) this.#timer = setTimeout(send, delay);
    else send();
    this.refresh();
  }

  /** Follows a drawing as it does the pointer on the map. @param {string | undefined} edit */
  #tryEdit(edit) {
    const state = this.#state;
    this.#pointer = state && edit !== undefined ? drawnProbe(state, edit, state.probe.point) : undefined;
    this.#want();
    this.#schedule();
  }

  /** A row that is shown large stands above the map with the tiles, which leaves room for its neighbours.
   * @param {View} view */
  #arrange(view) {
    const kind = windowed(view) || !view.hidden.includes("display") ? view.display?.kind : undefined;
    this.element.classList.toggle("pictures", kind === "picture");
    this.element.classList.toggle("texts", kind === "text");
    const before = kind ? this.instance.element : this.vote.element;
    if (this.tiles && before.nextElementSibling !== this.tiles) before.after(this.tiles);
  }

  #settings() {
    const settings = settingsOf(this.view);
    for (const [name, { value }] of this.#changes) settings[name] = value;
    return settings;
  }

  /** Nothing until the first frames have come. @returns {RenderState | undefined} */
  #look() {
    const [view, { frames }, settings] = [this.view, this.host, this.#settings()];
    /** @type {RenderState["get"]} */
    const get = (key) => {
      const frame = frames.get(view.scene, key);
      return frame?.error ? undefined : frame;
    };
    /** @type {[SceneInfo | undefined, Plane | undefined]} */
    const [info, plane] = [get("info"), get(view.plane)];
    if (!info || !plane) return undefined;
    const [held, specs] = [{ view, get, info }, view.methods.map((_, side) => specOf(view, settings, side))];
    const isDrawn = view.display?.kind === "picture" && settings.edit && settings.edit !== view.settings.edit;
    const pinned = isDrawn
      ? drawnProbe({ ...held, settings }, settings.edit, this.#state?.probe.point ?? view.point)
      : pinnedProbe(view, settings, info, plane);
    const hovered = this.#pointer && [this.#pointer, this.#asked, this.#hover];
    this.#hover = hovered?.find((probe) => probe && specs.every((spec) => answerFor(held, spec, probe)));
    if (!this.#pointer || !this.#asked || this.#asked === this.#hover || this.#pointer === this.#hover) {
      this.#asked = this.#pointer === this.#hover ? undefined : this.#pointer;
    }
    const probe = this.#hover ?? pinned;
    const sides = specs.map((spec, side) => {
      const score = /** @type {import("../types.js").Score | undefined} */ (get(scoreKey(view, spec)));
      return { method: view.methods[side], spec, answer: answerFor(held, spec, probe), score };
    });
    const member = this.#member ?? (settings.paint === "member" ? Number(settings.member) : null);
    const { step, upcoming } = this.#steps.position({ view, info, probe, sides });
    if (step) settings.tab = step.tab;
    const other = step?.side === undefined ? undefined : sides[1 - step.side];
    if (other?.answer) other.answer = unselected(other.answer); // a step about one method marks only its members
    const shows = (/** @type {string} */ layer) => !view.hidden.includes(layer) && !upcoming.includes(layer);
    const whole = sides[0].answer;
    const answer = whole && !shows("selection") ? unselected(whole) : whole;
    return {
      ...held,
      settings,
      plane,
      sides,
      probe,
      pinned,
      answer,
      shows,
      step,
      upcoming,
      failure: this.#failure,
      member,
      lit: this.#crossed ?? member,
    };
  }

  #want() {
    const state = this.#look();
    const dragging = [...this.#changes.values()].some(({ id }) => id === UNSENT);
    const needs = needsOf(this.view, this.#settings(), state, this.#asked, dragging, this.host.saved);
    if (!this.#state) needs.later = []; // prefetching would delay the first picture
    this.host.frames.want(needs);
    this.#failure = failureOf(needs, this.host.frames);
  }

  #draw() {
    const [before, state] = [this.#state, this.#look()];
    if (!state || !(before || state.answer || state.failure)) {
      this.notice.show(this.#failure, "Loading the picture…");
      // An earlier picture stays while the next is on its way, but does not come back after a failure.
      if (this.#failure) this.#state = undefined;
      this.element.classList.toggle("loading", !this.#state);
      this.element.classList.add("waiting");
      this.element.dataset.fetching &&= "true";
      return;
    }
    if (before && this.#isWorthWaiting(state)) return;
    this.#state = state;
    if (!before) this.#want();
    const { plane, view, probe, pinned } = state;
    const map = this.#map;
    if (!this.#onlyHover) {
      this.element.classList.remove("loading");
      this.element.classList.toggle("crowded", view.methods.length > 1 || view.methods[0].controls.length > 1);
      this.element.classList.toggle("layered", view.layered === true);
      this.element.dataset.tab = state.settings.tab;
      this.element.dataset.fetching = `${this.host.frames.isFetching}`;
      const isLacking = state.sides.some(({ answer }) => !answer);
      this.element.classList.toggle("waiting", isLacking);
      this.element.classList.toggle("unanswered", isLacking && state.failure !== undefined);
      this.element.classList.toggle("editable", !this.host.saved);
      this.#arrange(view);
      for (const panel of this.stillPanels) panel.update(state);
      showLayers(this.element, view.hidden, state.upcoming);
      const wasWaiting = this.#layers.waiting;
      const still = this.#layers.still(state, plane);
      // A step's background may come later than its other layers. One that follows a slider must not lag.
      const hasArrived = view.layered && wasWaiting && !this.#layers.waiting && this.#changes.size === 0;
      if (before && (hasArrived || subjectOf(before) !== subjectOf(state))) map.fade();
      if (before?.view !== view || map.extent !== plane) map.setExtent(plane, state.shows("ticks"));
      map.draw(still);
      map.setHandle(state.shows("star") ? pinned.point : undefined);
      this.element.classList.toggle("inert", !state.shows("star"));
      map.takesKeys = state.shows("star");
    }
    map.drawMoving(this.#layers.moving(state, plane));
    map.remark(this.#remark(state));
    const same = this.#onlyHover && `${before?.probe.places}` === `${probe.places}` && before?.lit === state.lit;
    if (!same) for (const panel of [this.instance, ...this.movingPanels]) panel.update(state);
    this.#onlyHover = true;
    this.#announce(state);
  }

  /** Drawing a picture without its answer would flicker, and delay the answer. @param {RenderState} state */
  #isWorthWaiting({ sides, failure }) {
    const lacking = !failure && sides.some(({ answer }) => !answer);
    this.#lackingSince = lacking ? this.#lackingSince || performance.now() : 0;
    if (!lacking || performance.now() - this.#lackingSince > PATIENCE) return false;
    this.element.classList.add("waiting");
    this.element.dataset.fetching = "true";
    this.#schedule();
    return true;
  }

  /** Tells the page when the stage shows something that the server does not know of, for a lesson's words.
   * @param {RenderState} state */
  #announce({ view, probe, pinned }) {
    const known = settingsOf(view);
    const changed = [...this.#changes].some(([name, { value, id }]) => id !== LINKED && value !== `${known[name]}`);
    const shows = changed ? "change" : probe === pinned ? "" : "pointer";
    const { dataset } = document.documentElement;
    if (dataset.stageShows !== shows) dataset.stageShows = shows;
  }

  /** @param {RenderState} state */
  #remark(state) {
    const { failure, view, plane, answer, shows } = state;
    if (!failure && this.#layers.waiting && this.host.frames.isFetching) return "The background is on its way…";
    const selected = plane.flat && view.layout === "explore" && shows("boundaries") ? sum(answer?.selected ?? []) : 0;
    const room = selected && mostBoundaries(state);
    return room && selected > room ? `${room} of the ${selected} boundaries are drawn` : "";
  }

  /** @param {Gesture} gesture */
  #follow(gesture) {
    const [state, map] = [this.#look(), this.#map];
    if (!state?.shows("star")) return;
    const { plane } = state;
    const wasDragging = this.element.classList.contains("dragging");
    this.element.classList.toggle("dragging", gesture.type === "drag");
    [this.#pointer, this.#crossed] = [undefined, null];
    let other = "";
    if (gesture.type === "move" || gesture.type === "drag" || gesture.type === "pick") {
      const { point, touch } = gesture;
      const probe = probeAt(state, plane, map, point, touch);
      if (gesture.type !== "drag" && !wasDragging) other = otherRowAt(state, plane, map, point, touch);
      if (gesture.type === "pick" && !other) this.#commit(pinning(probe));
      if (gesture.type !== "pick" && !this.#steps.isOpen) this.#pointer = probe;
      if (gesture.type === "move") this.#crossed = memberAt(this.#look() ?? state, map, point);
      if (gesture.type === "pick" && touch) this.vote.element.scrollIntoView({ block: "nearest", behavior: "smooth" });
      map.tip(other || (this.#crossed === null ? "" : state.info.members[this.#crossed]), point);
    } else {
      map.tip("");
      if (gesture.type === "back" && state.settings.edit) this.#commit({ edit: "" });
      const extent = { ...plane, flat: plane.flat && !state.view.rowsOnly };
      const step =
        gesture.type === "step" && stepping(map, extent, plane.points.test, state.pinned.point, gesture.point);
      if (step) this.#commit(step, KEY_DELAY);
    }
    map.area.classList.toggle("refusing", other !== "");
    if (this.#look() && this.#asked) this.#want();
    this.#schedule();
  }
}
