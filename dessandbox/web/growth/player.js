// The slider that adds members, and its Play button.

import { box, button, clamp, count, element, setText } from "../drawing/dom.js";
import { followSlider } from "../drawing/sliding.js";

/** The milliseconds for which Play shows a member. The first few are the ones to look at closely. @param {number} built */
function pauseAt(built) {
  return clamp(4500 / (built + 2), 16, 1200);
}

export class Player {
  built = 1;
  #size = 1;
  /** The value that the link has. */
  #committed = 1;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #button = button("Play", () => (this.isPlaying ? this.#finish() : this.#play()), { class: "primary" });
  #slider = element("input", { type: "range", min: "1", step: "1", "aria-label": "Members so far" });
  #count = element("b");
  element = box("player", this.#button, this.#slider, this.#count);

  /** @param {{draw: () => void, commit: (built: number) => void}} actions */
  constructor(actions) {
    this.actions = actions;
    followSlider(this.#slider, {
      preview: () => {
        this.stop();
        this.#move(this.#slider.valueAsNumber);
      },
      commit: () => this.#finish(),
      withdraw: () => this.#move(this.#committed),
    });
  }

  get isPlaying() {
    return this.#timer !== undefined;
  }

  /** Whether a movement of so many milliseconds can end before Play adds the next member. @param {number} duration */
  hasTimeFor(duration) {
    return !this.isPlaying || pauseAt(this.built) >= duration;
  }

  /** The echo of our last edit must not disturb a drag or a Play that has begun since.
   * @param {number} built @param {number} size @param {boolean} isNewPool */
  receive(built, size, isNewPool) {
    if (built === this.#committed && !isNewPool) return;
    this.stop();
    [this.built, this.#committed, this.#size] = [built, built, size];
    this.#slider.max = `${size}`;
    this.#slider.disabled = this.#button.disabled = size === 1;
    this.#showPosition();
  }

  stop() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #play() {
    this.#step(this.built === this.#size ? 1 : this.built + 1);
  }

  /** @param {number} built */
  #step(built) {
    this.stop();
    if (built < this.#size) this.#timer = setTimeout(() => this.#step(built + 1), pauseAt(built));
    this.#move(built);
    if (built === this.#size) this.#finish();
  }

  #finish() {
    this.stop();
    this.#move(this.built);
    if (this.built === this.#committed) return;
    this.#committed = this.built;
    this.actions.commit(this.built);
  }

  /** @param {number} built */
  #move(built) {
    this.built = built;
    this.#showPosition();
    this.actions.draw();
  }

  #showPosition() {
    const position = `${this.built.toLocaleString("en")} of ${count(this.#size, "member")}`;
    this.#slider.valueAsNumber = this.built;
    this.#slider.ariaValueText = position;
    setText(this.#count, position);
    // The longest text has its room from the start, so that the slider keeps its length under the hand.
    this.#count.style.minWidth = `${2 * this.#size.toLocaleString("en").length + 11}ch`;
    const isAtEnd = this.built === this.#size && this.#size > 1;
    setText(this.#button, this.isPlaying ? "Pause" : isAtEnd ? "Replay" : "Play");
  }
}
