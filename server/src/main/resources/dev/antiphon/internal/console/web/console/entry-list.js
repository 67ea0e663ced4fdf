import { byId, followEnd } from "./dom.js";

export const ENTRIES_KEPT = 300;

/** The transcript's latest lines, with its messages by item id. */
export class EntryList {
  #list = byId("transcript", HTMLElement);
  /** @type {Map<string, {element: HTMLElement}>} */
  #entries = new Map();

  constructor() {
    followEnd(byId("scroller", HTMLElement), this.#list);
  }

  /**
   * @template {{element: HTMLElement}} T
   * @param {string} id
   * @param {new () => T} type
   */
  find(id, type) {
    const entry = this.#entries.get(id);
    return entry instanceof type ? entry : undefined;
  }

  /**
   * @template {{element: HTMLElement}} T
   * @param {string} id
   * @param {new () => T} type
   */
  findOrAdd(id, type) {
    const found = this.find(id, type);
    if (found) return found;
    const entry = new type();
    this.#entries.set(id, entry);
    this.append(entry.element);
    const [oldest] = this.#entries.keys();
    if (this.#entries.size > ENTRIES_KEPT) this.remove(oldest);
    return entry;
  }

  /**
   * @template {{element: HTMLElement}} T
   * @param {new () => T} type
   * @returns {[id: string, entry: T][]} oldest first
   */
  all(type) {
    return [...this.#entries].flatMap(([id, entry]) => (entry instanceof type ? [[id, entry]] : []));
  }

  /** @param {string} id */
  remove(id) {
    this.#entries.get(id)?.element.remove();
    this.#entries.delete(id);
  }

  /** @param {HTMLElement} element */
  append(element) {
    this.#list.append(element);
    if (this.#list.childElementCount > ENTRIES_KEPT) this.#list.firstElementChild?.remove();
  }
}
