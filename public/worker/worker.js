// Feeds files to the worker's program. The build puts wasm_bindgen before this.

/** A larger file is read in slices as the program asks for them. */
const LARGEST_STREAMED = 32 << 20;
const SLICE = 8 << 20;

/** @type {Given[]} */
let files = [];
/** @type {Promise<Session>} */
let session;

/** Gives the program a file piece by piece, starting with `held`. @param {Blob} file @param {Uint8Array} held @param {(length: number) => void} onRead */
function reader(file, held = new Uint8Array(), onRead = () => {}) {
  let offset = held.length;
  return {
    /** @param {Uint8Array} into */
    read(into) {
      if (!held.length && offset < file.size) {
        held = new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(offset, (offset += SLICE))));
      }
      const length = Math.min(into.length, held.length);
      into.set(held.subarray(0, length));
      held = held.subarray(length);
      onRead(length);
      return length;
    },
  };
}

/**
 * Gives a function that returns each file's bytes in turn. Reading costs more than parsing. One stream over all the
 * files, into one buffer, halves that cost, and runs on while the file before is parsed.
 * @param {File[]} small
 */
function streamed(small) {
  /** @type {ReadableStreamBYOBReader | undefined} */
  let stream;
  let [buffer, next, hasFailed] = [new ArrayBuffer(0), 0, false];
  return async () => {
    const { size } = small[next++];
    if (hasFailed) return;
    try {
      stream ??= new Blob(small).stream().getReader({ mode: "byob" });
      if (buffer.byteLength < size) buffer = new ArrayBuffer(2 * size);
      for (let filled = 0; filled < size; ) {
        const { value, done } = await stream.read(new Uint8Array(buffer, filled, size - filled));
        if (done) throw new Error("the file shrank");
        [buffer, filled] = [value.buffer, filled + value.length];
      }
      return new Uint8Array(buffer, 0, size);
    } catch {
      // One changed file spoils the stream. Read alone, each of the others works, and that one says why not.
      hasFailed = true;
    }
  };
}

/** @param {Session} program */
async function readAll(program) {
  const all = files.flatMap(({ file }) => file ?? []);
  const [total, nextSmall] = [all.reduce((sum, file) => sum + file.size, 0), streamed(all.filter((file) => file.size <= LARGEST_STREAMED))];
  let [done, shown] = [0, performance.now()];
  const onRead = (/** @type {number} */ length) => {
    done += length;
    if (performance.now() - shown < 200) return;
    shown = performance.now();
    postMessage({ progress: done / total });
  };
  for (const [number, { path, file }] of files.entries()) {
    if (file) program.read(number, path, reader(file, file.size <= LARGEST_STREAMED ? await nextSmall() : undefined, onRead));
    else program.readSample(number, path);
  }
}

/** @param {ArrayBuffer} code @param {ArrayBuffer} table */
async function start(code, table) {
  await wasm_bindgen({ module_or_path: code });
  const program = new wasm_bindgen.Session(new Uint8Array(table));
  // Browsers compile and optimise a function when it is used, which can be done while the user looks for files.
  program.readSample(0, "");
  program.answer("", { open: () => undefined });
  return program;
}

onmessage = async ({ data }) => {
  try {
    if (data.program) {
      session = start(data.program, data.table);
      return await session;
    }
    const program = await session;
    files = data.files ?? files;
    if (program.begin(data.query, Boolean(data.files))) await readAll(program);
    const answer = program.answer(data.query, { open: (/** @type {number} */ number) => files[number]?.file && reader(files[number].file) });
    postMessage({ answer }, [answer.buffer]);
  } catch (error) {
    postMessage({ error: String(error) });
  }
};
