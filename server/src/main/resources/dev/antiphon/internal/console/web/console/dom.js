/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page has no ${type.name} #${id}`);
  return found;
}

/**
 * Strings become text nodes, so nothing that was said is ever parsed as markup.
 *
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * @template {HTMLElement} T
 * @param {string} colour a variable of the theme
 * @param {T} element
 */
export function coloured(colour, element) {
  element.dataset.colour = colour;
  return element;
}

/**
 * @param {HTMLElement} list
 * @param {HTMLElement} entry
 * @param {number} limit past which the oldest entry goes
 */
export function prependBounded(list, entry, limit) {
  list.prepend(entry);
  list.children[limit]?.remove();
}

/** @param {number} ms */
export function clockFace(ms) {
  const seconds = Math.floor(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/**
 * Keeps the end of growing content in view, unless the reader has scrolled up from it.
 *
 * @param {HTMLElement} view
 * @param {HTMLElement} content
 */
export function followEnd(view, content) {
  let following = true;
  let lastTop = 0;
  view.onscroll = () => {
    const atEnd = view.scrollHeight - view.scrollTop - view.clientHeight < 24;
    following = atEnd || (following && view.scrollTop >= lastTop);
    lastTop = view.scrollTop;
  };
  const sizes = new ResizeObserver(() => following && view.scrollTo(0, view.scrollHeight));
  sizes.observe(view);
  sizes.observe(content);
}
