// Keeps a reader's labels for as long as the page is open, across texts and files.

const keyOf = (record) => JSON.stringify([record.id, record.text]);

export class Corrections {
  #records = new Set();
  #predictions = new WeakMap();
  unsaved = false;

  /** The records with a sentence that the reader corrected or confirmed. */
  get records() {
    return [...this.#records].filter((record) =>
      record.sentences.some((sentence) => this.markOf(sentence)),
    );
  }

  get count() {
    return this.records.flatMap((record) => record.sentences).filter((s) => this.markOf(s)).length;
  }

  markOf(sentence) {
    const prediction = this.#predictions.get(sentence);
    return prediction && (prediction.label === sentence.label ? "confirmed" : "corrected");
  }

  /** Give a sentence the reader's label, or with none, the model's again. */
  set(record, sentence, label) {
    if (!this.#predictions.has(sentence)) this.#predictions.set(sentence, { ...sentence });
    if (label === undefined) {
      Object.assign(sentence, this.#predictions.get(sentence));
      this.#predictions.delete(sentence);
    } else {
      sentence.label = label;
      delete sentence.confidence; // It was the model's, for the model's label.
    }
    this.#records.add(record);
    this.unsaved = this.count > 0;
  }

  /** The same records, but with the corrected one in place of any that is labelled again. */
  restore(records) {
    const earlier = new Map(this.records.map((record) => [keyOf(record), record]));
    return records.map((record) => {
      const corrected = earlier.get(keyOf(record));
      earlier.delete(keyOf(record));
      return corrected ?? record;
    });
  }
}
