// Lets a reader change a sentence's label: from a menu, or with a number key.

const STEPS = { ArrowDown: 1, ArrowUp: -1 };
const UNDO_KEYS = ["Backspace", "Delete"];
const MARGIN = 6;

export class Editor {
  #view;
  #menu;
  #corrections;
  #onChange;
  #opener = null;
  labels = [];

  constructor(view, menu, corrections, onChange) {
    this.#view = view;
    this.#menu = menu;
    this.#corrections = corrections;
    this.#onChange = onChange;
    view.root.addEventListener("click", (event) => {
      const node = event.target.closest(".sentence");
      // Dragging over a sentence is for copying it.
      if (view.sourceOf(node) && getSelection().isCollapsed) this.#open(node, event.clientX);
    });
    view.root.addEventListener("keydown", (event) => this.#onKey(event, event.target));
    menu.addEventListener("keydown", (event) => this.#onKey(event, this.#opener));
    // Safari gives no focus to a clicked button, which would close the menu before the click.
    menu.addEventListener("mousedown", (event) => event.preventDefault());
    menu.addEventListener("focusout", (event) => {
      if (!menu.contains(event.relatedTarget)) this.#close();
    });
  }

  /** Make a sentence's node something to click and to tab to. */
  prepare(node, sentence) {
    Object.assign(node, { tabIndex: 0, role: "button", ariaHasPopup: "menu" });
    const mark = this.#corrections.markOf(sentence);
    if (mark) node.dataset.mark = mark;
  }

  #onKey(event, node) {
    const { key } = event;
    if (!this.#view.sourceOf(node) || event.ctrlKey || event.metaKey || event.altKey) return;
    const inMenu = node === this.#opener;
    if (/^[1-9]$/.test(key) && key <= this.labels.length) {
      this.#choose(node, this.labels[key - 1]);
    } else if (UNDO_KEYS.includes(key) && node.dataset.mark) {
      this.#choose(node, undefined);
    } else if (key in STEPS) {
      const items = inMenu ? [...this.#menu.children] : this.#view.nodes;
      const next = items.indexOf(event.target) + STEPS[key];
      (inMenu ? items.at(next % items.length) : items[next])?.focus();
    } else if (inMenu && (key === "Escape" || key === "Tab")) {
      node.focus();
    } else if (!inMenu && (key === "Enter" || key === " ")) {
      this.#open(node);
    } else {
      return;
    }
    event.preventDefault();
  }

  #open(node, x = node.getBoundingClientRect().left) {
    const { sentence } = this.#view.sourceOf(node);
    const toggles = [...this.#view.root.querySelectorAll(".filters .choice")];
    const items = this.labels.map((label, index) => {
      const item = this.#item(label, index < 9 && index + 1, () => this.#choose(node, label));
      // The filter of the same name has the label's colour.
      item.className = toggles.find((t) => t.firstElementChild.textContent === label).className;
      return Object.assign(item, { role: "menuitemradio", ariaChecked: label === sentence.label });
    });
    if (node.dataset.mark) items.push(this.#item("Undo", "Del", () => this.#choose(node)));
    this.#menu.replaceChildren(...items);
    this.#menu.hidden = false;
    this.#opener = node;
    node.ariaExpanded = "true";

    const { top, bottom } = node.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height } = this.#menu;
    const fitsBelow = bottom + MARGIN + height < innerHeight;
    const left = Math.min(x, document.documentElement.clientWidth - width - MARGIN);
    const y = fitsBelow ? bottom + MARGIN : Math.max(top - MARGIN - height, 0);
    Object.assign(this.#menu.style, { left: `${scrollX + left}px`, top: `${scrollY + y}px` });
    items[this.labels.indexOf(sentence.label)].focus();
  }

  #item(name, key, onclick) {
    const child = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
    const item = child("button", "");
    item.append(child("bdi", name));
    if (key) item.append(Object.assign(child("kbd", key), { ariaHidden: "true" }));
    return Object.assign(item, { className: "choice", role: "menuitem", tabIndex: -1, onclick });
  }

  #close() {
    if (!this.#opener) return;
    this.#opener.ariaExpanded = "false";
    this.#opener = null;
    this.#menu.hidden = true;
  }

  #choose(node, label) {
    const view = this.#view;
    const { record, sentence } = view.sourceOf(node);
    const position = view.nodes.indexOf(node);
    this.#close();
    this.#corrections.set(record, sentence, label);
    view.redraw();
    // A filter may now hide the sentence, and the next one then takes its place.
    const { nodes } = view;
    const same = nodes.find((other) => view.sourceOf(other).sentence === sentence);
    (same ?? nodes[position] ?? nodes.at(-1))?.focus();
    this.#onChange(sentence);
  }
}
