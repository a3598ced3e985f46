// Reads usage logs in workers of their own. A file is read once, so one that grows or goes afterwards still counts.
/* exported cachecurveReaders */
/* global cachecurve */

const cachecurveReaders = (() => {
  const COUNT = Math.min(navigator.hardwareConcurrency || 2, 4);
  /** A reader takes files up to so many bytes, or so many files, at a time. */
  const BATCH_BYTES = 24 << 20;
  const BATCH_FILES = 100;
  const LEAST_SPLIT = 16 << 20;
  /** After so many bytes, the readers' memory is worth giving back. */
  const LARGE_JOB = 400 << 20;

  /** @type {ReturnType<typeof cachecurve.spawn>[]} */
  let readers = [];
  /** @type {Promise<unknown>} */
  let lastJob = Promise.resolve();
  let round = 0;

  /** @param {number} index */
  const reader = (index) => (readers[index] ??= cachecurve.spawn(0));
  /** @param {Given[]} files */
  const size = (files) => files.reduce((sum, { file }) => sum + (file?.size ?? 0), 0);

  function dismiss() {
    readers.forEach((one) => one.stop());
    readers = [];
  }

  /** @param {Given[]} files */
  function batches(files) {
    /** @type {Given[][]} */
    const all = [];
    let bytes = Infinity;
    for (const given of files) {
      if (bytes >= BATCH_BYTES || all[all.length - 1].length >= BATCH_FILES) {
        all.push([]);
        bytes = 0;
      }
      all[all.length - 1].push(given);
      bytes += size([given]);
    }
    return all;
  }

  /** Every reader takes a part. Gives nothing if the file must be read whole. @param {Given} given @param {(key: unknown) => (bytes: number) => void} reporter */
  async function inParts(given, reporter) {
    const length = Math.ceil(size([given]) / COUNT);
    const tasks = Array.from({ length: COUNT }, (_, index) => ({ part: given, start: index * length, length }));
    /** @type {Blob[][]} */
    const read = await Promise.all(tasks.map((task, index) => reader(index).run(task, reporter(task))));
    if (read.every((part) => part.length) && (await reader(0).run({ seams: read.map(([, seam]) => seam) }))) return { parts: read.map(([part]) => part) };
    tasks.forEach((task) => reporter(task)(0));
  }

  /** @param {Given[]} files @param {(share: number) => void} onProgress */
  async function readAll(files, onProgress) {
    const total = size(files);
    /** @type {Map<unknown, number>} */
    const done = new Map();
    const reporter = (/** @type {unknown} */ key) => (/** @type {number} */ bytes) => onProgress([...done.set(key, bytes).values()].reduce((sum, more) => sum + more) / total);
    /** @type {Map<Given, Packed | undefined>} */
    const packed = new Map();
    /** @type {Given[][]} */
    let waiting = [];
    /** @param {number} index */
    async function work(index) {
      for (let batch; (batch = waiting.shift()); ) {
        /** @type {Packed[]} */
        const read = await reader(index).run({ parse: batch }, reporter(batch));
        batch.forEach((given, position) => packed.set(given, read[position]));
        reporter(batch)(size(batch));
      }
    }
    try {
      // A file that is more than half of one reader's share would leave the others waiting.
      for (const given of files.filter((one) => COUNT > 1 && size([one]) > Math.max(LEAST_SPLIT, total / COUNT / 2))) packed.set(given, await inParts(given, reporter));
      waiting = batches(files.filter((given) => !packed.get(given)));
      await Promise.all(Array.from({ length: COUNT }, (_, index) => work(index)));
    } catch (reason) {
      waiting = [];
      // A reason is a failure. Without one they were stopped, and others may be at work by now.
      if (reason) dismiss();
      throw reason;
    }
    if (total > LARGE_JOB) dismiss();
    return files.map((given) => ({ ...given, packed: packed.get(given) }));
  }

  return {
    prepare() {
      for (let index = readers.length; index < Math.min(COUNT, 2); index++) reader(index).run({ parse: [{ number: 0, path: "", stamp: "" }] });
    },
    /** Gives the files with their records, after any that were asked for earlier. @param {Given[]} files @param {(share: number) => void} onProgress */
    read(files, onProgress) {
      const asked = round;
      const job = lastJob.then(() => (asked === round ? readAll(files, onProgress) : Promise.reject()));
      lastJob = job.catch(() => {});
      return job;
    },
    /** Whatever is being read or waiting is rejected, with no reason. */
    stop() {
      round++;
      dismiss();
    },
  };
})();
