// The stage in the app: what its components call.

import { Courier } from "./courier.js";
import { element } from "./dom.js";
import { Easel } from "./easel.js";
import { Matrix } from "./matrix.js";
import { Stage } from "./stage.js";
import { StillMap } from "./still.js";
import { Store } from "./store.js";
import { Workbench } from "./workbench.js";

/** @import { Host } from "./types.js" */
/** @typedef {{data: any, parentElement: ShadowRoot, setTriggerValue: (name: string, value: unknown) => void}} Component */
/** @typedef {{shown: Stage | StillMap | Matrix | Workbench | Easel, layout: string, component: Component, turn: Promise<unknown>}} Mount */

/** @type {Record<string, new (host: Host) => Mount["shown"]>} */
const PICTURES = { map: StillMap, matrix: Matrix, workbench: Workbench, easel: Easel };

const SETTLING = 500; // milliseconds in which the page around a new stage takes its shape

const store = new Store(150e6);
let openedFromMatrix = false;
/** @type {Map<string, Courier>} */
const couriers = new Map();
/** @type {WeakMap<ShadowRoot, Mount>} */
const mounts = new WeakMap();

/** @param {string} name */
function courierOf(name) {
  const courier = couriers.get(name) ?? new Courier(store);
  couriers.set(name, courier);
  return courier;
}

/** @param {Component} component @param {string} style @returns {Mount} */
function mount(component, style) {
  const { view, name } = component.data;
  const courier = courierOf(name);
  /** @type {Host} */
  const host = {
    get: (scene, key) => store.get(scene, key),
    commit(id, changes) {
      courier.hold();
      openedFromMatrix = shown instanceof Matrix;
      // Sent in one batch with a request of the courier's, it might run only the courier's fragment.
      setTimeout(() => mounts.get(component.parentElement)?.component.setTriggerValue("commit", { id, changes }));
    },
    want: (scene, now, later) => (shown.element.isConnected ? courier.want(scene, now, later) : undefined),
    isFetching: () => courier.isFetching,
  };
  /** @type {Mount["shown"]} */
  const shown = view.layout in PICTURES ? new PICTURES[view.layout](host) : new Stage(host, view);
  if (shown instanceof Stage) courier.onArrival = () => shown.refresh();
  mounts.get(component.parentElement)?.shown.remove();
  component.parentElement.append(element("style", {}, style), shown.element);
  return { shown, layout: view.layout, component, turn: Promise.resolve() };
}

/** @param {string} style */
export function withStyle(style) {
  return {
    /** @param {Component} component */
    show(component) {
      const { view, pieces, seen, name } = component.data;
      const old = mounts.get(component.parentElement);
      const own = old?.shown.element.isConnected && old.layout === view.layout ? old : mount(component, style);
      own.component = component;
      mounts.set(component.parentElement, own);
      // Unpacking takes a moment, and views must be shown in the order in which they came.
      own.turn = Promise.all([own.turn, store.add(view.scene, pieces)]).then(() => {
        courierOf(name).restart();
        own.shown.show(view, seen);
        if (openedFromMatrix && own.shown instanceof Stage) {
          // On a phone the vote lies below the map, and it is what the tap asked for.
          const vote = own.shown.vote.element;
          setTimeout(() => vote.scrollIntoView({ block: "nearest" }), SETTLING);
          openedFromMatrix = false;
        }
      });
      return () => {
        if (own.shown instanceof Stage) courierOf(name).stop();
        own.shown.remove();
      };
    },

    /** @param {Component} component */
    deliver({ data, setTriggerValue }) {
      const courier = courierOf(data.name);
      courier.send = (want) => setTriggerValue("want", want);
      if (data.id) courier.receive(data);
    },
  };
}
