// Holds the files that the user gave, and passes questions about them to the worker.
/* exported cachecurveLogs */
/* global cachecurve */

const cachecurveLogs = (() => {
  /** @type {Given[]} */
  let files = [];
  /** The last list that was read to its end, to go back to on Cancel. */
  let settled = files;
  /** @type {Promise<{ worker: Worker, holds?: Given[] }> | undefined} */
  let running;
  /** @type {Promise<unknown>} */
  let queue = Promise.resolve();
  /** @type {(reason: string) => void} */
  let abandon = () => {};

  /** @param {string} tablePath @returns {NonNullable<typeof running>} */
  async function start(tablePath) {
    const [script, program, table] = await Promise.all(["worker.js", "worker_bg.wasm", tablePath].map(cachecurve.readBytes));
    // A sandboxed frame and a local file allow only a classic worker made from a blob.
    const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
    worker.postMessage({ program, table }, [program]);
    return { worker };
  }

  /** The first look at a file's size waits for the disk, so a large folder is taken in turns. @param {Given[]} all */
  async function measure(all) {
    let began = performance.now();
    for (const { file } of all) {
      if (file?.size && performance.now() - began > 40) began = await new Promise((resume) => setTimeout(() => resume(performance.now())));
    }
  }

  function stop() {
    running?.then(({ worker }) => worker.terminate(), () => {});
    running = undefined;
    files = settled;
  }

  /** @param {string} tablePath @param {string} query @param {(share: number) => void} onProgress @returns {Promise<Uint8Array>} */
  const exchange = (tablePath, query, onProgress) =>
    new Promise((resolve, reject) => {
      const asked = files;
      let isAbandoned = false;
      abandon = (reason) => ((isAbandoned = true), stop(), reject(reason));
      Promise.all([(running ??= start(tablePath)), measure(asked)]).then(([state]) => {
        if (isAbandoned) return;
        state.worker.onerror = (event) => abandon(event.message || "the worker did not start");
        state.worker.onmessage = ({ data }) => {
          if ("progress" in data) return onProgress(data.progress);
          if ("error" in data) return abandon(data.error);
          [state.holds, settled, abandon] = [asked, asked, () => {}];
          resolve(data.answer);
        };
        state.worker.postMessage({ query, files: state.holds === asked ? undefined : asked });
      }, (error) => abandon(cachecurve.reason(error)));
    });

  /** @param {FileSystemEntry} entry @returns {Promise<Given[]>} */
  async function filesUnder(entry) {
    if (entry.isFile) {
      const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
      return [{ path: entry.fullPath.slice(1), file }];
    }
    const [reader, found] = [/** @type {FileSystemDirectoryEntry} */ (entry).createReader(), /** @type {Given[]} */ ([])];
    for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
      for (const inner of await Promise.all(batch.map(filesUnder))) found.push(...inner);
    }
    return found;
  }

  /** A file that is given again replaces itself, and any file replaces the sample. @param {Given[]} more */
  function add(more) {
    const added = new Map(more.map(({ path, file }) => [path, file]));
    const isSame = (/** @type {File} */ file, /** @type {File | undefined} */ other) => other && file.size === other.size && file.lastModified === other.lastModified;
    const isKept = (/** @type {Given} */ { path, file }) => file && !isSame(file, added.get(path));
    files = [...files.filter(isKept), ...more.sort((a, b) => (a.path < b.path ? -1 : 1))];
  }

  return {
        /** Starts the worker while the user looks for files. A failure shows when it is first asked. @param {string} tablePath */
    prepare: (tablePath) => void (running ??= start(tablePath)).catch(() => (running = undefined)),
    count: () => files.length,
    clear: () => (files = []),
    cancel: () => abandon(""),
    addSample: () => (files = [{ path: "sample.jsonl" }]),
    /** @param {string} text */
    addText: (text) => add([{ path: `pasted-${files.length + 1}`, file: new File([text], "") }]),
    /** @param {HTMLInputElement} input */
    addPicked(input) {
      add([...(input.files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
      input.value = "";
    },
    /** @param {DataTransfer} dropped */
    async addDropped(dropped) {
      const each = [...dropped.items].filter((item) => item.kind === "file").map((item) => {
        const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
        return entry?.isDirectory ? filesUnder(entry) : file ? [{ path: file.name, file }] : [];
      });
      add((await Promise.all(each).catch((error) => Promise.reject(cachecurve.reason(error)))).flat());
    },
    /** Answers come in the order of their questions. Rejects with the reason, which is empty on Cancel. @type {typeof exchange} */
    ask(...question) {
      const answer = queue.then(() => exchange(...question));
      queue = answer.catch(() => {});
      return answer;
    },
  };
})();

// A file that is dropped on a text box fills it, instead of going to the audit.
document.addEventListener("drop", (event) => {
  const [box, file] = [event.target, event.dataTransfer?.files[0]];
  if (!(box instanceof HTMLTextAreaElement && file)) return;
  event.preventDefault();
  event.stopPropagation();
  // Unlike Blob.text, a FileReader follows a byte-order mark.
  const reader = Object.assign(new FileReader(), { onload: () => Object.assign(box, { value: reader.result }).dispatchEvent(new Event("input")) });
  reader.readAsText(file);
});
