// The live stage: it holds the settings, and redraws its panels when they, the pointer or the frames change.

import { matchTheme } from "../drawing/canvas.js";
import { box, element, setText } from "../drawing/dom.js";
import { fitToWindow } from "../drawing/fit.js";
import { PlaneMap } from "../map/map.js";
import { otherRowAt, pinning, probeAt, stepping } from "../map/pointing.js";
import { Controls } from "./controls.js";
import { Evidence } from "./evidence.js";
import { answerFor, pinnedProbe, settingsOf, specOf } from "./lookup.js";
import { Members } from "./members.js";
import { needsOf } from "./needs.js";
import { Scenery } from "./scenery.js";
import { Equation, Scores } from "./scores.js";
import { Tools } from "./tools.js";
import { Vote } from "./vote.js";

/** @import { Gesture } from "../map/map.js" */
/** @import { Actions, Cast, Host, RenderState, Plane, Probe, Settings, View } from "../types.js" */

const KEY_DELAY = 400; // a run of key presses is one change
const UNSENT = Number.POSITIVE_INFINITY;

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
  /** @type {RenderState | undefined} */
  #state;
  #frame = 0;
  #timer = 0;
  #onlyHover = true;
  #scenery = new Scenery();
  #map = new PlaneMap((gesture) => this.#follow(gesture));
  #about = element("p", { class: "about" });
  #notice = element("p", { class: "notice" });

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
      send: (what, details) => host.edits.send(what, details),
    };
    const [controls, scores, tools] = [new Controls(actions), new Scores(), new Tools(actions)];
    const [vote, evidence] = [new Vote(actions), new Evidence(actions)];
    const middle = view.layout === "diversity" ? new Equation() : new Members(actions);
    this.vote = vote;
    this.stillPanels = view.layout === "vote" ? [] : [controls, scores, tools];
    this.movingPanels = [vote, middle, evidence];
    const side = box("side", vote.element, middle.element, evidence.element);
    const bar = box("bar", controls.element, scores.element);
    const parts =
      view.layout === "vote" ? [side] : [this.#about, bar, box("body", this.#map.element, tools.element, side)];
    this.element = box(`stage loading ${view.layout}`, box("whole", ...parts, this.#notice));
    this.fit = fitToWindow(this.element);
  }

  /** @param {View} view */
  show(view) {
    if (view.scene !== this.view.scene) this.#member = null;
    if (view.scene !== this.view.scene || view.plane !== this.view.plane) this.#pointer = undefined;
    if (view.method.id !== this.view.method.id) this.forgetParams();
    this.view = view;
    const pending = [UNSENT, ...this.host.edits.pending.map(({ id }) => id)];
    for (const [name, { id }] of this.#changes) if (!pending.includes(id)) this.#changes.delete(name);
    matchTheme(this.element);
    this.fit.measure();
    this.refresh();
  }

  /** Goes back to the view's own values of the method's parameters. */
  forgetParams() {
    for (const name of this.#changes.keys()) if (name.startsWith("param.")) this.#changes.delete(name);
  }

  remove() {
    cancelAnimationFrame(this.#frame);
    clearTimeout(this.#timer);
    this.host.frames.want({ scene: "", now: [], pointer: [], later: [] });
    this.fit.stop();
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
    const apply = () => {
      for (const [name, value] of Object.entries(changes)) this.#changes.set(name, { value, id: UNSENT });
    };
    apply();
    // A saved page does not hold every mix of values. Where it lacks one, the other controls go back.
    if (this.host.saved && !this.#look()?.score) {
      this.forgetParams();
      apply();
    }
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
    this.#change(changes);
    if (delay) this.#timer = setTimeout(send, delay);
    else send();
    this.refresh();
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
    /** @type {[Cast | undefined, Plane | undefined]} */
    const [cast, plane] = [get("cast"), get(view.plane)];
    if (!cast || !plane) return undefined;
    const spec = specOf(view, settings);
    const pinned = pinnedProbe(view, settings, cast, plane);
    const hovered = this.#pointer && [this.#pointer, this.#asked, this.#hover];
    this.#hover = hovered?.find((probe) => probe && answerFor(get, cast, spec, probe));
    if (!this.#pointer || !this.#asked || this.#asked === this.#hover || this.#pointer === this.#hover) {
      this.#asked = this.#pointer === this.#hover ? undefined : this.#pointer;
    }
    const probe = this.#hover ?? pinned;
    const answer = answerFor(get, cast, spec, probe);
    const error = frames.get(view.scene, `answers|${spec}|${pinned.places[0][0]}`)?.error;
    const member = this.#member ?? (settings.paint === "member" ? Number(settings.member) : null);
    const score = /** @type {RenderState["score"]} */ (get(`score|${spec}`));
    return { view, settings, get, cast, plane, spec, probe, pinned, answer, score, error, member };
  }

  #want() {
    const state = this.#look();
    this.host.frames.want(needsOf(this.view, this.#settings(), state, this.#asked));
  }

  #draw() {
    const [before, state] = [this.#state, this.#look()];
    if (!state || !(before || state.answer || state.error)) {
      const refusal = this.host.frames.get(this.view.scene, "cast")?.error;
      setText(this.#notice, refusal ?? "Loading the picture…");
      this.element.classList.toggle("loading", !before || refusal !== undefined);
      this.element.classList.add("waiting");
      this.element.dataset.fetching &&= "true";
      return;
    }
    this.#state = state;
    const { plane, view, probe, pinned } = state;
    const map = this.#map;
    const mapped = view.layout !== "vote";
    if (!this.#onlyHover) {
      this.element.classList.remove("loading");
      setText(this.#about, view.method.about);
      this.#about.title = view.method.about;
      this.element.dataset.tab = state.settings.tab;
      this.element.dataset.fetching = `${this.host.frames.isFetching}`;
      this.element.classList.toggle("waiting", !state.answer);
      this.element.classList.toggle("editable", !this.host.saved);
      for (const panel of this.stillPanels) panel.update(state);
      if (mapped) {
        if (before?.view !== view || map.extent !== plane) map.setExtent(plane);
        map.draw(this.#scenery.still(state, plane));
        map.setHandle(pinned.point);
      }
    }
    if (mapped) {
      map.drawMoving(this.#scenery.moving(state, plane));
      map.remark(this.#remark(state));
    }
    const same = this.#onlyHover && `${before?.probe.places}` === `${probe.places}`;
    if (!same) for (const panel of this.movingPanels) panel.update(state);
    this.#onlyHover = true;
    this.#announce(state);
  }

  /** Tells the page when the stage shows something that the server does not know of, for a lesson's words.
   * @param {RenderState} state */
  #announce({ view, probe, pinned }) {
    const known = settingsOf(view);
    const changed = [...this.#changes].some(([name, { value }]) => value !== `${known[name]}`);
    const shows = changed ? "change" : probe === pinned ? "" : "pointer";
    const { dataset } = document.documentElement;
    if (dataset.stageShows !== shows) dataset.stageShows = shows;
  }

  /** @param {RenderState} state */
  #remark({ error }) {
    return !error && this.#scenery.waiting && this.host.frames.isFetching ? "The background is on its way…" : "";
  }

  /** @param {Gesture} gesture */
  #follow(gesture) {
    const [state, map] = [this.#look(), this.#map];
    if (!state) return;
    const { plane } = state;
    const wasDragging = this.element.classList.contains("dragging");
    this.element.classList.toggle("dragging", gesture.type === "drag");
    this.#pointer = undefined;
    let other = "";
    if (gesture.type === "move" || gesture.type === "drag" || gesture.type === "pick") {
      const { point, touch } = gesture;
      const probe = probeAt(state, plane, map, point, touch);
      if (gesture.type !== "drag" && !wasDragging) other = otherRowAt(state, plane, map, point, touch);
      if (gesture.type !== "pick") this.#pointer = probe;
      else if (!other) this.#commit(pinning(probe));
      if (gesture.type === "pick" && touch) this.vote.element.scrollIntoView({ block: "nearest", behavior: "smooth" });
      map.tip(other, point);
    } else {
      map.tip("");
      if (gesture.type === "back" && state.settings.edit) this.#commit({ edit: "" });
      const step =
        gesture.type === "step" && stepping(map, plane, plane.points.test, state.pinned.point, gesture.point);
      if (step) this.#commit(step, KEY_DELAY);
    }
    map.area.classList.toggle("refusing", other !== "");
    if (this.#look() && this.#asked) this.#want();
    this.#schedule();
  }
}
