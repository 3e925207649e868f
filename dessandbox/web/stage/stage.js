// The live stage: it lays out its panels, and redraws them when the settings, the pointer or the frames change.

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
import { Changes } from "./changes.js";
import { Controls } from "./controls.js";
import { Evidence } from "./evidence.js";
import { mostBoundaries } from "./lookup.js";
import { MapLayers } from "./maplayers.js";
import { Members } from "./members.js";
import { failureOf, needsOf } from "./needs.js";
import { Pointer } from "./pointer.js";
import { Equation, Scores } from "./scores.js";
import { renderState } from "./state.js";
import { Steps } from "./steps.js";
import { Tools } from "./tools.js";
import { Trouble } from "./trouble.js";
import { Vote } from "./vote.js";

/** @import { Gesture } from "../map/map.js" */
/** @import { Actions, Failure, Host, RenderState, Settings, View } from "../types.js" */

const KEY_DELAY = 400; // a run of key presses is one change
const PATIENCE = 80; // milliseconds for which the last picture stays, while a new answer is on its way

/** It changes from one step of a lesson, or of "Step through", to the next. @param {RenderState} state */
function subjectOf({ view, upcoming }) {
  return [view.hidden, upcoming, view.layered && view.methods[0].id].join("|");
}

export class Stage {
  #changes;
  #pointer = new Pointer();
  /** @type {RenderState | undefined} */
  #state;
  #frame = 0;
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
    this.#changes = new Changes(host.edits, view);
    /** @type {Actions} */
    const actions = {
      preview: (changes) => this.#preview(changes),
      commit: (changes, delay) => this.#commit(changes, delay),
      withdraw: () => {
        this.forgetParams();
        this.refresh();
      },
      pointAt: (member) => {
        if (member === this.#pointer.member) return;
        this.#pointer.member = member;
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
    const isOtherScene = view.scene !== this.view.scene;
    const isOtherMap = isOtherScene || view.plane !== this.view.plane;
    if (isOtherMap || view.hidden.includes("star")) this.#pointer.instance = undefined;
    if (isOtherScene || `${view.hidden}` !== `${this.view.hidden}`) this.#pointer.forgetMembers();
    this.view = view;
    this.#changes.settle(view, linked);
    matchTheme(this.element);
    this.fit.measure();
    this.refresh();
  }

  /** Goes back to the view's own values of the method's parameters. */
  forgetParams() {
    this.#changes.forgetParams();
  }

  remove() {
    cancelAnimationFrame(this.#frame);
    this.#changes.cancelSending();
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
  #preview(changes) {
    this.#changes.preview(changes);
    this.refresh();
  }

  /** @param {Settings} changes */
  #commit(changes, delay = 0) {
    if ("tab" in changes) this.#steps.close();
    this.#changes.commit(changes, delay);
    this.refresh();
  }

  /** Follows a drawing as it does the pointer on the map. @param {string | undefined} edit */
  #tryEdit(edit) {
    const state = this.#state;
    this.#pointer.instance = state && edit !== undefined ? drawnProbe(state, edit, state.probe.point) : undefined;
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

  #look() {
    return renderState({
      view: this.view,
      settings: this.#changes.settings,
      frames: this.host.frames,
      pointer: this.#pointer,
      steps: this.#steps,
      lastPoint: this.#state?.probe.point ?? this.view.point,
      failure: this.#failure,
    });
  }

  #want() {
    const state = this.#look();
    const { settings, unsent } = this.#changes;
    const needs = needsOf(this.view, settings, state, this.#pointer.asked, unsent, this.host.saved);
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
    const { plane, probe } = state;
    const map = this.#map;
    if (!this.#onlyHover) this.#drawStill(state, before);
    map.drawMoving(this.#layers.moving(state, plane));
    map.remark(this.#remark(state));
    const same = this.#onlyHover && `${before?.probe.places}` === `${probe.places}` && before?.lit === state.lit;
    if (!same) for (const panel of [this.instance, ...this.movingPanels]) panel.update(state);
    this.#onlyHover = true;
    this.#announce(state);
  }

  /** The parts that stay while only the pointer moves. @param {RenderState} state @param {RenderState | undefined} before */
  #drawStill(state, before) {
    const { plane, view, pinned } = state;
    const map = this.#map;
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
    const hasArrived = view.layered && wasWaiting && !this.#layers.waiting && this.#changes.isEmpty;
    if (before && (hasArrived || subjectOf(before) !== subjectOf(state))) map.fade();
    if (before?.view !== view || map.extent !== plane) map.setExtent(plane, state.shows("ticks"));
    map.draw(still);
    map.setHandle(state.shows("star") ? pinned.point : undefined);
    this.element.classList.toggle("inert", !state.shows("star"));
    map.takesKeys = state.shows("star");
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
  #announce({ probe, pinned }) {
    const shows = this.#changes.isAheadOfView ? "change" : probe === pinned ? "" : "pointer";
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
    this.#pointer.instance = undefined;
    this.#pointer.crossed = null;
    let other = "";
    if (gesture.type === "move" || gesture.type === "drag" || gesture.type === "pick") {
      const { point, touch } = gesture;
      const probe = probeAt(state, plane, map, point, touch);
      if (gesture.type !== "drag" && !wasDragging) other = otherRowAt(state, plane, map, point, touch);
      if (gesture.type === "pick" && !other) this.#commit(pinning(probe));
      if (gesture.type !== "pick" && !this.#steps.isOpen) this.#pointer.instance = probe;
      if (gesture.type === "move") this.#pointer.crossed = memberAt(this.#look() ?? state, map, point);
      if (gesture.type === "pick" && touch) this.vote.element.scrollIntoView({ block: "nearest", behavior: "smooth" });
      map.tip(other || (this.#pointer.crossed === null ? "" : state.info.members[this.#pointer.crossed]), point);
    } else {
      map.tip("");
      if (gesture.type === "back" && state.settings.edit) this.#commit({ edit: "" });
      const extent = { ...plane, flat: plane.flat && !state.view.rowsOnly };
      const step =
        gesture.type === "step" && stepping(map, extent, plane.points.test, state.pinned.point, gesture.point);
      if (step) this.#commit(step, KEY_DELAY);
    }
    map.area.classList.toggle("refusing", other !== "");
    if (this.#look() && this.#pointer.asked) this.#want();
    this.#schedule();
  }
}
