// The page: takes a text or a file, shows its results, and hands them back as files.

import { Client, jsonLines } from "./client.js";
import { Corrections } from "./corrections.js";
import { Editor } from "./editor.js";
import { View } from "./view.js";

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");

const client = new Client();
const corrections = new Corrections();
const view = new View(byId("reading"));
const editor = new Editor(view, byId("menu"), corrections, noteCorrection);
let chosenFile = null;
let running = null;
let shown = null;

// --- Messages ---

function tell(textContent) {
  byId("messages").append(Object.assign(document.createElement("p"), { textContent }));
}

/** The readers' advice names a flag of the command, for which the page has a box. */
function tellFault(message) {
  const asksForColumn = chosenFile && message.includes("--text-column");
  if (asksForColumn) byId("column-choice").hidden = false;
  tell(asksForColumn ? message.replace("--text-column", "“Column with the text” above") : message);
}

function showProgress(stage, done, total) {
  byId("working").hidden = false;
  byId("stage").textContent = total ? `${stage} ${number(done)} of ${number(total)}` : stage;
  if (total) byId("progress").value = done / total;
  else byId("progress").removeAttribute("value");
}

// --- Input ---

async function connect(key) {
  byId("messages").replaceChildren();
  try {
    await client.connect(key);
  } catch (error) {
    byId("unlock").hidden = error.status !== 401;
    if (key || error.status !== 401) tell(`Cannot start: ${error.message}`);
    byId("key").focus();
    return;
  }
  const { labels, tasks } = client.settings;
  editor.labels = labels;
  byId("label").hidden = byId("label").disabled = !tasks.includes("label");
  byId("summary-choice").hidden = !tasks.includes("summarize");
  byId("unlock").hidden = true;
  byId("input").hidden = false;
  byId("text").focus();
}

function choose(file) {
  chosenFile = file;
  byId("file-name").textContent = file?.name ?? "";
  byId("file").value = byId("column").value = "";
  byId("column-choice").hidden = true;
  byId("chosen").hidden = !file;
  byId("text").hidden = Boolean(file);
  if (file) run(client.settings.tasks[0]);
  else byId("text").focus();
}

async function readInput(task, signal) {
  const text = byId("text").value;
  if (!chosenFile && !text.trim()) throw new Error("Paste some text or choose a file first.");
  const file = chosenFile ?? new File([text], "pasted.txt");
  const options = { part: task === "label" ? "abstract" : "body", column: byId("column").value };
  showProgress("Reading…");
  const { documents, skipped, faults } = await client.read(file, options, signal);
  if (skipped) {
    const more = skipped > faults.length ? [`and ${number(skipped - faults.length)} more.`] : [];
    const opening = "Part of the file could not be read, and is left out:";
    tellFault([opening, ...faults, ...more].join("\n"));
  }
  for (const record of documents) {
    if (record.id === "pasted.txt") Object.assign(record, { id: "pasted", title: "Pasted text" });
  }
  return documents;
}

async function run(task) {
  running?.abort();
  const thisRun = (running = new AbortController());
  const name = (chosenFile?.name ?? "pasted").replace(/(\.\w+)?(\.gz)?$/, "");
  const length = byId("length").valueAsNumber;
  const options = task === "summarize" && length ? { sentences: length } : {};
  const results = [];
  let records = [];
  let fault = null;
  byId("messages").replaceChildren();
  try {
    records = await readInput(task, thisRun.signal);
    for await (const batch of client.run(task, records, options, thisRun.signal)) {
      results.push(...batch);
      showProgress(task === "label" ? "Labelled" : "Summarised", results.length, records.length);
    }
  } catch (error) {
    if (!thisRun.signal.aborted) fault = error;
  }
  if (running !== thisRun) return;
  byId("working").hidden = true;
  if (fault) tellFault(fault.message);
  if (!results.length) return;
  if (results.length < records.length) {
    tell(`Only the first ${number(results.length)} of ${number(records.length)} records are done.`);
  }
  show(task, results, name);
}

// --- Results ---

function show(task, results, name) {
  const { labels, uncertainBelow } = client.settings;
  const editable = task === "label";
  const records = editable ? corrections.restore(results) : results;
  shown = { task, records, name: `${name}-${editable ? "labelled" : "summary"}` };
  if (editable) {
    view.show(records, { labels, uncertainBelow }, editor.prepare.bind(editor));
  } else {
    const titled = records.map((record) => ({ ...record, titles: record.meta._titles }));
    view.show(titled, { labels: [] });
  }
  byId("actions").hidden = false;
  byId("hint").hidden = !editable;
  byId("announcement").textContent = "The results are below.";
}

function noteCorrection(sentence) {
  const { count } = corrections;
  byId("save").disabled = !count;
  byId("save").textContent = `Save corrections${count ? ` (${number(count)})` : ""}`;
  byId("announcement").textContent = `Label: ${sentence.label}`;
}

function save(blob, download) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function download() {
  const [extension, rows] = byId("format").value.split(" ");
  const { task, records, name } = shown;
  byId("download").disabled = true;
  try {
    const { file, warnings } = await client.write(records, { extension, rows, task });
    warnings.forEach(tell);
    save(file, `${name}.${extension}`);
  } catch (error) {
    tell(`Cannot download: ${error.message}`);
  }
  byId("download").disabled = false;
}

// --- Events ---

byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  connect(byId("key").value.trim());
};
byId("input").onsubmit = (event) => {
  event.preventDefault();
  run(document.activeElement === byId("length") ? "summarize" : event.submitter.id);
};
byId("text").onkeydown = ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) run(client.settings.tasks[0]);
};
byId("choose").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => target.files.length && choose(target.files[0]);
byId("remove").onclick = () => choose(null);
byId("stop").onclick = () => running.abort();
byId("download").onclick = download;
byId("save").onclick = () => {
  save(jsonLines(corrections.records), "corrections.jsonl");
  corrections.unsaved = false;
};

for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    const { types, files } = event.dataTransfer;
    if (!types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type !== "drop" || !client.settings || !files.length) return;
    choose(files[0]);
    if (files.length > 1) tell(`The page takes one file at a time, so it reads ${files[0].name}.`);
  });
}
addEventListener("beforeunload", (event) => corrections.unsaved && event.preventDefault());

connect();
