// Starts the page, from the site or from the single file. The build puts BUILD and wasm_bindgen before this.

const cachecurve = (() => {
  /** @param {string} path */
  async function open(path) {
    const packed = document.getElementById(path)?.textContent;
    if (packed) {
      const text = atob(packed);
      const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
      return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
    }
    const response = await fetch(BUILD.files[path]);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return response;
  }

  /** @param {unknown} error */
  const reason = (error) => (error instanceof Error ? error.message : String(error));

  /** @param {string} path */
  const readBytes = (path) => open(path).then((response) => response.arrayBuffer()).catch((error) => Promise.reject(reason(error)));

  /** @param {string} page */
  const singleFile = (page) => (BUILD.single ? page : new URL("cachecurve.html", page).href);

  async function start() {
    // A local file and a sandboxed frame cannot fetch, but they can go to the file that needs nothing else.
    if (!BUILD.single && (location.protocol === "file:" || origin === "null")) {
      return location.replace(singleFile(location.href) + location.search + location.hash);
    }
    try {
      await wasm_bindgen({ module_or_path: await readBytes("web_bg.wasm") });
    } catch (error) {
      document.getElementById("reason")?.append(reason(error));
      document.getElementById("blocked")?.removeAttribute("hidden");
    }
  }

  return { start, reason, readBytes, singleFile };
})();

cachecurve.start();
