// Wraps the report's reading view, to say which sentence a node shows and to redraw in place.

export class View {
  #records = new Map(); // By the id that is shown, which is made unique.
  #sources = new WeakMap();
  #options = {};
  #onSentence = null;

  constructor(root) {
    this.root = root;
    // The reading view draws records as the reader scrolls or filters.
    new MutationObserver(() => this.#link()).observe(root, { childList: true, subtree: true });
  }

  /** `onSentence(node, sentence)` is called for each sentence as it is drawn. */
  show(records, options, onSentence) {
    this.#records = new Map();
    records.forEach((record, index) => {
      let id = record.id;
      while (!id || this.#records.has(id)) id = `${id} (record ${index + 1})`.trim();
      this.#records.set(id, record);
    });
    this.#options = options;
    this.#onSentence = onSentence;
    this.#render();
  }

  /** Draw changed labels, keeping the search, the filters and the place on the page. */
  redraw() {
    const { scrollX, scrollY } = window;
    const query = this.#search().value;
    const pressed = this.#toggles().filter(([button]) => button.ariaPressed === "true");
    const drawn = this.#all(".record").length;
    this.#render();
    for (const [button, name] of this.#toggles()) {
      if (pressed.some(([, other]) => other === name)) button.click();
    }
    this.#search().value = query;
    if (query) this.#search().dispatchEvent(new Event("input"));
    const [more] = this.#all(".more");
    while (!more.hidden && this.#all(".record").length < drawn) more.click();
    this.#link();
    window.scrollTo(scrollX, scrollY);
  }

  /** The nodes of the sentences that can be corrected. */
  get nodes() {
    return this.#all(".sentence").filter((node) => this.#sources.has(node));
  }

  /** `{record, sentence}` for one of `nodes`. */
  sourceOf(node) {
    return this.#sources.get(node);
  }

  #all(selector, within = this.root) {
    return [...within.querySelectorAll(selector)];
  }

  #search() {
    return this.root.querySelector("input[type=search]");
  }

  #toggles() {
    return this.#all(".filters .choice").map((button) => [
      button,
      `${button.parentElement.ariaLabel}: ${button.firstElementChild.textContent}`,
    ]);
  }

  #render() {
    const shown = [...this.#records].map(([id, record]) => ({ ...record, id }));
    Sentwise.render(this.root, shown, this.#options);
  }

  /** Filters hide sentences only by role and doubt, so those and the text tell which are shown. */
  #link() {
    if (!this.#onSentence) return;
    for (const article of this.#all(".record:not([data-linked])")) {
      article.dataset.linked = "";
      const record = this.#records.get(article.querySelector(".record-id").textContent);
      const rest = [...record.sentences];
      for (const node of this.#all(".sentence", article)) {
        const label = node.closest(".passage").querySelector(".role-name")?.textContent;
        const uncertain = node.classList.contains("uncertain");
        const index = rest.findIndex(
          (sentence) =>
            sentence.text === node.textContent &&
            sentence.label === label &&
            (sentence.confidence ?? 1) < this.#options.uncertainBelow === uncertain,
        );
        if (index < 0) continue;
        const sentence = rest.splice(0, index + 1).at(-1);
        this.#sources.set(node, { record, sentence });
        this.#onSentence(node, sentence);
      }
    }
  }
}
