// What scripts/package.rs puts before the page's own script.
declare const BUILD: { single: boolean; files: Record<string, string> };
declare function wasm_bindgen(options: { module_or_path: ArrayBuffer }): Promise<unknown>;

/** Without a file, it stands for the sample. */
type Given = { path: string; file?: File };
