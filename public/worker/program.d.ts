// What src/bin/worker exports.
type Given = { path: string; file?: File };
type Reader = { read(into: Uint8Array): number };
interface Session {
  begin(query: string, hasNewFiles: boolean): boolean;
  read(number: number, path: string, reader: Reader): void;
  readSample(number: number, path: string): void;
  answer(query: string, files: { open(number: number): Reader | undefined }): Uint8Array<ArrayBuffer>;
}
declare const wasm_bindgen: ((options: { module_or_path: ArrayBuffer }) => Promise<unknown>) & { Session: new (table: Uint8Array) => Session };
