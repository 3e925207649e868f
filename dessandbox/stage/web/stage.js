// The live stage: it holds the settings, and redraws its panels when they, the pointer or the pieces change.

import { Controls } from "./controls.js";
import { box, element, setText } from "./dom.js";
import { Evidence } from "./evidence.js";
import { fitToWindow } from "./fit.js";
import { answerFor, paintOf, pinnedProbe, settingsOf, specOf } from "./lookup.js";
import { PlaneMap } from "./map.js";
import { Members } from "./members.js";
import { otherRowAt, pinning, probeAt, stepping } from "./pointing.js";
import { Scenery } from "./scenery.js";
import { Equation, Scores } from "./scores.js";
import { matchTheme } from "./sheet.js";
import { Tools } from "./tools.js";
import { Vote } from "./vote.js";

/** @import { Gesture } from "./map.js" */
/** @import { Actions, Cast, Host, Moment, Plane, Probe, Settings, View } from "./types.js" */

const KEY_DELAY = 400; // a run of key presses is one change
const UNSENT = Number.POSITIVE_INFINITY;

export class Stage {
  /** The visitor's changes that the view does not have yet, each with the id of its commit. */
  #changes = /** @type {Map<string, {value: string, id: number}>} */ (new Map());
  /** @type {Probe | undefined} */
  #hover;
  /** @type {number | null} */
  #member = null;
  /** @type {Moment | undefined} */
  #moment;
  #frame = 0;
  #timer = 0;
  #onlyHover = true;
  #scenery = new Scenery();
  #map = new PlaneMap((gesture) => this.#follow(gesture));
  #about = element("p", { class: "about" });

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
      turn: (slot, on) => this.#commit({ [`on.${slot}`]: `${on}` }),
    };
    const [controls, scores, tools] = [new Controls(actions), new Scores(), new Tools(actions)];
    const [vote, evidence] = [new Vote(actions), new Evidence(actions)];
    const middle = view.layout === "diversity" ? new Equation() : new Members(actions);
    this.vote = vote;
    this.evidence = evidence;
    this.stillPanels = view.layout === "vote" ? [] : [controls, scores, tools];
    this.movingPanels = [vote, middle, evidence];
    const side = box("side", vote.element, middle.element, evidence.element);
    const bar = box("bar", controls.element, scores.element);
    const parts =
      view.layout === "vote" ? [side] : [this.#about, bar, box("body", this.#map.element, tools.element, side)];
    this.element = box(`stage ${view.layout}`, box("whole", ...parts));
    this.fit = fitToWindow(this.element);
  }

  /** @param {View} view @param {number} seen The id of the last commit that the view has taken in. */
  show(view, seen) {
    if (view.scene !== this.view.scene) {
      // Each switch makes a new scene, and the next may be on its way.
      for (const name of this.#changes.keys()) if (!name.startsWith("on.")) this.#changes.delete(name);
      this.#member = null;
    }
    if (view.scene !== this.view.scene || view.plane !== this.view.plane) this.#hover = undefined;
    if (view.method.id !== this.view.method.id) this.forgetParams();
    this.view = view;
    for (const [name, { id }] of this.#changes) if (id <= seen) this.#changes.delete(name);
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
    if (!this.view.plan && !this.#look()?.score) {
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
      const id = Date.now();
      for (const change of this.#changes.values()) change.id = id;
      // An earlier commit may have been overtaken, so all go again.
      this.host.commit(id, Object.fromEntries([...this.#changes].map(([name, { value }]) => [name, value])));
    };
    this.#change(changes);
    if (delay) this.#timer = setTimeout(send, delay);
    else send();
    this.refresh();
  }

  /** @returns {Moment | undefined} */
  #look() {
    const { view, host } = this;
    /** @type {Moment["get"]} */
    const get = (key) => {
      const piece = host.get(view.scene, key);
      return piece?.error ? undefined : piece;
    };
    /** @type {[Cast | undefined, Plane | undefined]} */
    const [cast, plane] = [get("cast"), get(view.plane)];
    if (!cast) return undefined;
    const settings = settingsOf(view);
    for (const [name, { value }] of this.#changes) settings[name] = value;
    const spec = specOf(view, settings);
    const pinned = pinnedProbe(view, settings, cast, plane);
    const hovered = this.#hover && answerFor(get, cast, spec, this.#hover);
    const probe = hovered && this.#hover ? this.#hover : pinned;
    const answer = hovered ?? answerFor(get, cast, spec, pinned);
    const error = host.get(view.scene, `answers|${spec}|${pinned.places[0][0]}`)?.error;
    const chosen = settings.paint === "member" ? Number(settings.member) : null;
    const member = this.#member ?? chosen;
    return {
      view,
      settings,
      get,
      cast,
      plane,
      spec,
      probe,
      pinned,
      answer,
      score: get(`score|${spec}`),
      error,
      member,
    };
  }

  /** Hovering never comes here. */
  #want() {
    const { view, host } = this;
    const moment = this.#look();
    const now = ["cast", view.plane];
    if (moment) {
      const { spec, settings, plane } = moment;
      const place = `at-${view.settings.row}${view.settings.edit && `@${view.settings.edit}`}`;
      now.push(`votes|${place}`, `answers|${spec}|${place}`);
      if (view.layout !== "vote") now.push(`score|${spec}`);
      if (view.settings.tab === "rows" && settings.tab === "rows") now.push(view.table);
      if (plane?.flat && view.layout === "explore") now.push("votes|cells", "boundaries");
      if (plane?.flat && view.layout === "explore" && !paintOf(moment)) now.push(`paint|${spec}`);
    }
    const lacking = (/** @type {string[]} */ keys) => keys.filter((key) => !host.get(view.scene, key));
    host.want(view.scene, lacking(now), lacking(view.plan ?? []));
  }

  #draw() {
    const [before, moment] = [this.#moment, this.#look()];
    this.#moment = moment;
    if (!moment) return;
    const { plane, view, probe, pinned } = moment;
    const map = this.#map;
    const mapped = view.layout !== "vote" && plane;
    if (!this.#onlyHover) {
      setText(this.#about, view.method.about);
      this.#about.title = view.method.about;
      this.element.dataset.tab = moment.settings.tab;
      this.element.dataset.fetching = `${this.host.isFetching()}`;
      this.element.classList.toggle("waiting", !moment.answer);
      this.element.classList.toggle("editable", view.plan !== undefined);
      for (const panel of this.stillPanels) panel.update(moment);
      if (mapped) {
        if (before?.view !== view || map.frame !== plane) map.setFrame(plane);
        map.draw(this.#scenery.still(moment, plane));
        map.setHandle(pinned.point);
      }
    }
    if (mapped) {
      map.drawMoving(this.#scenery.moving(moment, plane));
      map.remark(this.#remark(moment));
    }
    const same = this.#onlyHover && `${before?.probe.places}` === `${probe.places}`;
    if (!same) for (const panel of this.movingPanels) panel.update(moment);
    this.#onlyHover = true;
    this.#announce(moment);
  }

  /** Tells the page when the stage shows something that the server does not know of, for a lesson's words.
   * @param {Moment} moment */
  #announce({ view, probe, pinned }) {
    const known = settingsOf(view);
    const changed = [...this.#changes].some(([name, { value }]) => value !== `${known[name]}`);
    const shows = changed ? "change" : probe === pinned ? "" : "pointer";
    const { dataset } = document.documentElement;
    if (dataset.stageShows !== shows) dataset.stageShows = shows;
  }

  /** @param {Moment} moment */
  #remark({ probe, error }) {
    if (error) return "";
    if (this.#scenery.waiting) return this.host.isFetching() ? "The background is on its way…" : "";
    if (!this.#hover || probe === this.#hover) return "";
    return this.host.isFetching() ? "Preparing to follow the pointer… A click works now." : "Click to see this one.";
  }

  /** @param {Gesture} gesture */
  #follow(gesture) {
    const [moment, map] = [this.#look(), this.#map];
    if (!moment?.plane) return;
    const { plane } = moment;
    const wasDragging = this.element.classList.contains("dragging");
    this.element.classList.toggle("dragging", gesture.type === "drag");
    this.#hover = undefined;
    let other = "";
    if (gesture.type === "move" || gesture.type === "drag" || gesture.type === "pick") {
      const { point, touch } = gesture;
      const probe = probeAt(moment, plane, map, point, touch);
      if (gesture.type !== "drag" && !wasDragging) other = otherRowAt(moment, plane, map, point, touch);
      if (gesture.type !== "pick") this.#hover = probe;
      else if (!other) this.#commit(pinning(probe));
      if (gesture.type === "pick" && touch) this.vote.element.scrollIntoView({ block: "nearest", behavior: "smooth" });
      map.tip(other, point);
    } else {
      map.tip("");
      if (gesture.type === "back" && moment.settings.edit) this.#commit({ edit: "" });
      const step =
        gesture.type === "step" && stepping(map, plane, plane.points.test, moment.pinned.point, gesture.point);
      if (step) this.#commit(step, KEY_DELAY);
    }
    map.area.classList.toggle("refusing", other !== "");
    this.#schedule();
  }
}
