// Shows output records with a search box and filters:
//
//   Sentwise.render(element, records, {labels, uncertainBelow})
//
// Users' text reaches the page only as text nodes and attribute values, never as markup.
"use strict";

window.Sentwise = (() => {
  const ROLES = ["background", "objective", "method", "result", "conclusion", "other"];
  const COLOUR_COUNT = 8;
  const BATCH = 40; // Records are drawn as the reader nears them.
  const AUTHORS_SHOWN = 6;
  const FLAGS = new Map([
    ["no_text", { name: "No abstract", notice: "No abstract" }],
    ["not_english", { name: "Not in English", notice: "Not in English: labels are unreliable" }],
    ["long_sentence", { name: "Long sentence", notice: "A long sentence was read only in part" }],
  ]);
  const mounted = new WeakMap();

  function element(tag, attributes, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children.flat().filter(Boolean));
    return node;
  }

  const number = (value) => value.toLocaleString("en");
  const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
  const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);

  function asText(value) {
    if (Array.isArray(value)) return value.map(asText).join("; ");
    return value && typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
  }

  // --- Records as pieces of text ---

  /** Offsets count code points, while a string's own indices count UTF-16 units. */
  function slicer(text) {
    if (!/[\ud800-\udfff]/.test(text)) return (start, end) => text.slice(start, end);
    const points = Array.from(text);
    return (start, end) => points.slice(start, end).join("");
  }

  /** What is left of the text before a sentence when its heading is shown apart. */
  function without(gap, title) {
    const at = title ? gap.lastIndexOf(title) : -1;
    if (at < 0 || hasWords(gap.slice(at + title.length))) return gap;
    return hasWords(gap.slice(0, at)) ? gap.slice(0, at) : "";
  }

  /** The record's text in order: sentences, and the plain text between them. */
  function piecesOf(record, uncertainBelow) {
    const slice = slicer(record.text ?? "");
    const pieces = [];
    let last = { end: 0 };
    for (const sentence of record.sentences ?? []) {
      const { start, end, label, confidence, heading, section } = sentence;
      let gap = slice(last.end, start);
      if (heading !== last.heading) gap = without(gap, heading);
      if (section !== last.section) gap = without(gap, section);
      if (gap.trim()) pieces.push({ text: gap, plain: true });
      const uncertain = (confidence ?? 1) < uncertainBelow;
      pieces.push({ text: slice(start, end), label, confidence, uncertain, heading, section });
      last = sentence;
    }
    const rest = slice(last.end);
    if (rest.trim()) pieces.push({ text: rest, plain: true });
    return pieces;
  }

  function entryOf(record, index, uncertainBelow) {
    const { authors, year, journal, doi } = record.meta ?? {};
    return {
      record,
      position: index + 1,
      flags: record.flags ?? [],
      pieces: piecesOf(record, uncertainBelow),
      citation: asText([record.id, record.title, authors, year, journal, doi]),
    };
  }

  /** The built-in roles keep their colours. Other labels take the least used, in order. */
  function coloursOf(labels) {
    const colours = new Map(labels.map((label) => [label, ROLES.indexOf(label)]));
    const uses = Array.from({ length: COLOUR_COUNT }, (_, i) => (colours.has(ROLES[i]) ? 1 : 0));
    for (const label of labels.filter((label) => !ROLES.includes(label))) {
      const least = uses.indexOf(Math.min(...uses));
      colours.set(label, least);
      uses[least] += 1;
    }
    return colours;
  }

  // --- Search and filters ---

  /** One pattern for each word or "quoted phrase". */
  function termsOf(query) {
    const terms = (query.match(/"[^"]+"|[^\s"]+/g) ?? []).map((t) => t.replaceAll('"', "").trim());
    const literal = (term) => term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
    return terms.filter(Boolean).map((term) => new RegExp(literal(term), "iu"));
  }

  const narrowed = (view) => view.roles.size > 0 || view.checks.has("uncertain");
  const shows = (view, piece) =>
    (!view.roles.size || view.roles.has(piece.label)) &&
    (!view.checks.has("uncertain") || piece.uncertain);

  function matches(view, entry) {
    if (view.flags.size && !entry.flags.some((flag) => view.flags.has(flag))) return false;
    const pieces = entry.pieces.filter((piece) => shows(view, piece));
    if (narrowed(view) && !pieces.length) return false;
    const text = narrowed(view) ? pieces.map((p) => p.text).join(" ") : (entry.record.text ?? "");
    return view.terms.every((term) => term.test(entry.citation) || term.test(text));
  }

  function highlighted(text, view) {
    if (!view.terms.length) return [text];
    const any = new RegExp(`(${view.terms.map((term) => term.source).join("|")})`, "iu");
    return text.split(any).map((part, index) => (index % 2 ? element("mark", {}, part) : part));
  }

  // --- Drawing a record ---

  function drawSentence(piece, view) {
    if (piece.plain) return highlighted(piece.text, view);
    const kind = piece.uncertain ? "sentence uncertain" : "sentence";
    const node = element("span", { class: kind }, highlighted(piece.text, view));
    if (piece.confidence == null) return [node];
    const percent = `${Math.floor(piece.confidence * 100 + 1e-6)}%`;
    node.title = `${piece.label ?? "Confidence"}: ${percent}`;
    if (!piece.uncertain) return [node];
    return [node, element("span", { class: "doubt" }, `uncertain ${percent}`)];
  }

  /** Neighbouring sentences of one role under one heading share a passage. */
  function drawPassages(entry, view) {
    const passages = element("div", { class: "passages" });
    let paragraph = null;
    let last = {};
    for (const piece of entry.pieces) {
      if (!shows(view, piece)) {
        paragraph = null;
        continue;
      }
      const { label, heading, section, plain } = piece;
      if (section && section !== last.section) {
        passages.append(element("h3", { dir: "auto" }, highlighted(section, view)));
      }
      const continues =
        label === last.label && heading === last.heading && section === last.section;
      if (paragraph && continues && !plain) {
        paragraph.append(" ");
      } else {
        paragraph = element("p", { dir: "auto" });
        const kind = label ? `colour-${view.colours.get(label)}` : plain ? "plain" : "colour-5";
        const name = label && element("span", { class: "role-name", dir: "auto" }, label);
        passages.append(element("div", { class: `passage ${kind}` }, name, paragraph));
      }
      if (heading && heading !== last.heading) {
        paragraph.append(element("b", { class: "heading" }, highlighted(heading, view)), " ");
      }
      paragraph.append(...drawSentence(piece, view));
      if (plain) paragraph = null;
      else last = piece;
    }
    return passages.hasChildNodes() && passages;
  }

  /** The chosen sentences as a list, and each of them again, highlighted, in the full text. */
  function drawSummary({ text, sentences, titles = [] }, view) {
    const slice = slicer(text);
    const list = element("ol", { class: "summary" });
    const body = element("div", { class: "full-text" });
    const whole = element("details", { open: "" }, element("summary", {}, "Full text"), body);
    let paragraph = null;
    let position = 0;

    function write(...nodes) {
      paragraph ??= body.appendChild(element("p", { dir: "auto" }));
      paragraph.append(...nodes);
    }

    function writeUpTo(end) {
      for (const [index, part] of slice(position, end).split(/\n\s*\n/).entries()) {
        if (index > 0) paragraph = null;
        if (paragraph || part.trim()) write(...highlighted(part, view));
      }
    }

    const spans = [...sentences, ...titles.map(([start, end]) => ({ start, end, isTitle: true }))];
    for (const { start, end, score, isTitle } of spans.sort((a, b) => a.start - b.start)) {
      if (start < position) continue;
      writeUpTo(start);
      position = end;
      const words = () => highlighted(slice(start, end), view);
      if (isTitle) {
        body.append(element("h3", { dir: "auto" }, words()));
        paragraph = null;
        continue;
      }
      const title = `Score: ${score}`;
      const chosen = element("span", { class: "chosen", title, tabindex: "-1" }, words());
      write(chosen);
      const jump = element("button", { class: "jump", type: "button" }, "Show in the text");
      jump.onclick = () => {
        whole.open = true;
        chosen.focus({ preventScroll: true });
        chosen.scrollIntoView({ block: "center" });
      };
      list.append(element("li", { dir: "auto" }, words(), " ", jump));
    }
    writeUpTo(undefined);
    return [list, whole];
  }

  function drawCitation({ authors, year, journal, doi }, view) {
    const fact = (value) => value && element("bdi", {}, highlighted(asText(value), view));
    const many = Array.isArray(authors) && authors.length > AUTHORS_SHOWN;
    const names = fact(
      many ? `${asText(authors.slice(0, AUTHORS_SHOWN))} et al.` : asText(authors),
    );
    if (many) names.title = asText(authors);
    let link = fact(doi);
    if (/^10\.[\d.]+\/[!-~]+$/.test(asText(doi))) {
      const href = `https://doi.org/${encodeURIComponent(doi).replaceAll("%2F", "/")}`;
      link = element("span", {}, element("a", { href, rel: "noreferrer", target: "_blank" }, link));
    }
    const facts = [names, fact(year), fact(journal), link].filter(Boolean);
    return facts.length > 0 && element("p", { class: "citation" }, facts);
  }

  function drawRecord(entry, view) {
    const { id, title, meta } = entry.record;
    const header = element(
      "header",
      {},
      element("h2", { dir: "auto" }, highlighted(title || `Record ${entry.position}`, view)),
      id && element("bdi", { class: "record-id" }, highlighted(asText(id), view)),
    );
    return element(
      "article",
      { class: "record", tabindex: "-1" },
      header,
      drawCitation(meta ?? {}, view),
      entry.flags.map((flag) => element("p", { class: "notice" }, FLAGS.get(flag)?.notice ?? flag)),
      entry.record.sentences?.some((sentence) => sentence.score != null)
        ? drawSummary(entry.record, view)
        : drawPassages(entry, view),
    );
  }

  // --- The whole view ---

  function tally(entries, labels) {
    const roles = new Map(labels.map((label) => [label, 0]));
    const flags = new Map();
    let uncertain = 0;
    for (const entry of entries) {
      for (const flag of entry.flags) flags.set(flag, (flags.get(flag) ?? 0) + 1);
      for (const piece of entry.pieces) {
        if (piece.label) roles.set(piece.label, (roles.get(piece.label) ?? 0) + 1);
        if (piece.uncertain) uncertain += 1;
      }
    }
    return { roles, flags, uncertain };
  }

  /** The search box and the toggles. They change `view`, then call `update`. */
  function drawFilters(view, totals, update) {
    const toggles = [];
    const search = element("input", {
      type: "search",
      placeholder: "Search",
      "aria-label": "Search",
    });
    const status = element("p", { class: "status", role: "status" });
    const clear = element(
      "button",
      { class: "button", type: "button", hidden: "" },
      "Show everything",
    );

    function changed() {
      view.terms = termsOf(search.value);
      for (const { button, chosen, key } of toggles) button.ariaPressed = String(chosen.has(key));
      clear.hidden = !search.value && !toggles.some(({ chosen }) => chosen.size);
      update();
    }

    function toggle(chosen, key, name, count, kind = "") {
      const button = element(
        "button",
        { class: `choice ${kind}`, type: "button", "aria-pressed": "false" },
        element("bdi", {}, name),
        " ",
        element("span", { class: "count" }, number(count)),
      );
      button.disabled = count === 0;
      button.onclick = () => {
        if (!chosen.delete(key)) chosen.add(key);
        changed();
      };
      toggles.push({ button, chosen, key });
      return button;
    }

    const group = (name, buttons) =>
      buttons.length > 0 &&
      element("div", { role: "group", "aria-label": name }, element("h2", {}, name), buttons);
    const roles = [...totals.roles].map(([label, count]) =>
      toggle(view.roles, label, label, count, `colour-${view.colours.get(label)}`),
    );
    const checks = totals.uncertain
      ? [toggle(view.checks, "uncertain", "Uncertain", totals.uncertain)]
      : [];
    const flags = [...totals.flags].map(([flag, count]) =>
      toggle(view.flags, flag, FLAGS.get(flag)?.name ?? flag, count),
    );
    search.oninput = changed;
    clear.onclick = () => {
      search.value = "";
      for (const { chosen } of toggles) chosen.clear();
      changed();
      search.focus();
    };
    const key = (name) => element("kbd", {}, name);
    const panel = element(
      "aside",
      { class: "filters", "aria-label": "Search and filters" },
      search,
      status,
      group("Sentences by role", roles),
      group("Sentences to check", checks),
      group("Records to check", flags),
      clear,
      element(
        "p",
        { class: "keys" },
        key("/"),
        " search",
        element("br", {}),
        key("j"),
        " ",
        key("k"),
        " next and previous record",
      ),
    );
    return { panel, search, status };
  }

  function onKey(event, search, list) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const typing =
      event.target.matches("input, textarea, select") || event.target.isContentEditable;
    let target = null;
    if (event.target === search && event.key === "Enter") {
      target = list.firstElementChild;
    } else if (!typing && event.key === "/") {
      target = search;
    } else if (!typing && (event.key === "j" || event.key === "k")) {
      const current = event.target.closest(".record");
      const neighbour =
        event.key === "j" ? current?.nextElementSibling : current?.previousElementSibling;
      target = current
        ? neighbour
        : [...list.children].find((r) => r.getBoundingClientRect().bottom > 0);
    }
    if (!target) return;
    event.preventDefault();
    target.focus();
    if (target !== search) target.scrollIntoView();
  }

  /** Fill `root` with the records, in place of whatever it showed before. */
  function render(root, records, { labels = ROLES, uncertainBelow = 0.6 } = {}) {
    const entries = records.map((record, index) => entryOf(record, index, uncertainBelow));
    const totals = tally(entries, labels);
    const colours = coloursOf([...totals.roles.keys()]);
    const view = { colours, terms: [], roles: new Set(), checks: new Set(), flags: new Set() };
    const list = element("div", { class: "records" });
    const nothing = element(
      "p",
      { class: "nothing" },
      entries.length ? "No record matches." : "No records.",
    );
    const more = element("button", { class: "button more", type: "button" }, "Show more");
    const { panel, search, status } = drawFilters(view, totals, update);
    const nearEnd = new IntersectionObserver(
      (seen) => seen.at(-1).isIntersecting && drawMore(BATCH),
      { rootMargin: "1500px" },
    );
    let found = [];

    function drawMore(count) {
      const drawn = list.childElementCount;
      for (const entry of found.slice(drawn, drawn + count)) list.append(drawRecord(entry, view));
      more.hidden = list.childElementCount === found.length;
      // Observing afresh reports again if the end is still near, as it is after short records.
      nearEnd.disconnect();
      if (!more.hidden) nearEnd.observe(more);
    }

    function update() {
      found = entries.filter((entry) => matches(view, entry));
      const all = counted(entries.length, "record");
      status.textContent =
        found.length === entries.length ? all : `${number(found.length)} of ${all}`;
      nothing.hidden = found.length > 0;
      list.replaceChildren();
      drawMore(BATCH);
      if (root.getBoundingClientRect().top < 0) root.scrollIntoView();
    }

    mounted.get(root)?.abort();
    mounted.set(root, new AbortController());
    const { signal } = mounted.get(root);
    signal.onabort = () => nearEnd.disconnect();
    document.addEventListener("keydown", (event) => onKey(event, search, list), { signal });
    window.addEventListener("beforeprint", () => drawMore(found.length), { signal });
    more.onclick = () => drawMore(BATCH);
    root.classList.add("reading");
    root.replaceChildren(panel, element("main", {}, list, nothing, more));
    update();
  }

  // A page that carries its own records shows them once it has loaded.
  document.addEventListener("DOMContentLoaded", () => {
    const data = document.getElementById("reading-records");
    if (!data) return;
    const records = data.textContent
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    const settings = JSON.parse(document.getElementById("reading-settings").textContent);
    render(document.getElementById("reading"), records, settings);
  });

  return { render };
})();
