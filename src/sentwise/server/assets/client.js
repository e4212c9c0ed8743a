// Talks to the server. Addresses are relative, so the page also works under a proxy's prefix.

const ROUTES = { label: "v1/label", summarize: "page/summarize" };
const BATCH = 32;
const PATIENCE = 60; // Times that a busy server is asked again.

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** A long number in a user's own field would otherwise be rounded. */
const exactly = (_, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) && JSON.rawJSON
    ? JSON.rawJSON(context.source)
    : value;
const parsed = async (response) => JSON.parse(await response.text(), exactly);

export const jsonLines = (records) =>
  new Blob(records.map((record) => `${JSON.stringify(record)}\n`));

export class Client {
  #headers = {};
  settings = null;

  async connect(key) {
    if (key && !/^[!-~]+$/.test(key)) throw new Refusal("the API key is wrong", 401);
    this.#headers = key ? { Authorization: `Bearer ${key}` } : {};
    this.settings = await parsed(await this.#ask("page/settings"));
  }

  /** A file's records, split into sentences but not labelled. */
  async read(file, options, signal) {
    const { maxUpload } = this.settings;
    if (file.size > maxUpload) {
      throw new Refusal(`${file.name}: the file is over the limit of ${maxUpload / 1e6} MB`, 413);
    }
    const query = new URLSearchParams({ name: file.name, ...options });
    return parsed(await this.#ask(`page/read?${query}`, { method: "POST", body: file, signal }));
  }

  /** Yields the results of "label" or "summarize", a few records at a time. */
  async *run(task, records, options, signal) {
    const headers = { "Content-Type": "application/json" };
    for (let start = 0, count; start < records.length; start += count) {
      let body;
      for (count = BATCH; ; count /= 2) {
        const documents = records.slice(start, start + count);
        body = new Blob([JSON.stringify({ documents, ...options })]);
        if (count === 1 || body.size <= this.settings.maxBody) break;
      }
      const response = await this.#ask(ROUTES[task], { method: "POST", headers, body, signal });
      yield (await parsed(response)).documents;
    }
  }

  async write(records, options) {
    const query = new URLSearchParams(options);
    const body = jsonLines(records);
    const response = await this.#ask(`page/write?${query}`, { method: "POST", body });
    const warnings = JSON.parse(response.headers.get("Sentwise-Warnings") ?? "[]");
    return { file: await response.blob(), warnings };
  }

  async #ask(address, request = {}) {
    const headers = { ...this.#headers, ...request.headers };
    for (let tries = 1; ; tries += 1) {
      const response = await fetch(address, { ...request, headers }).catch((error) => {
        if (request.signal?.aborted) throw error;
        const file = request.body instanceof File ? ", or the file can no longer be read" : "";
        throw new Refusal(`The server cannot be reached${file}.`);
      });
      if (response.ok) return response;
      if (response.status !== 429 || tries === PATIENCE) {
        const { detail } = await response.json().catch(() => ({}));
        throw new Refusal(detail ?? `The server answered ${response.status}.`, response.status);
      }
      const seconds = Number(response.headers.get("Retry-After")) || 1;
      await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    }
  }
}
