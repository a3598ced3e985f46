// Seeded Claude Code folders. In "realistic" most bytes are prompts, code and tool results; in "short" every
// line is a 450-byte request of its own.
import { mkdirSync, writeFileSync } from "node:fs";

const MODELS = ["claude-sonnet-4-6", "claude-opus-4-6", "claude-haiku-4-5-20251001"];
const WORDS = 'the of and to a in is that it for fn let const return if else token usage cache self => { } ( ); "name" \n \n \t 缓存 error value'.split(" ");

export function generate(folder, kind, bytes) {
  let state = 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const below = (most) => Math.floor(random() * most);
  const name = (length) => Array.from({ length }, () => "0123456789abcdef"[below(16)]).join("");
  const corpus = Array.from({ length: 200_000 }, () => WORDS[below(WORDS.length)]).join(" ");
  const text = (typical) => corpus.substr(below(corpus.length / 2), Math.ceil(typical * Math.exp(3 * (random() - 0.6))));

  for (let session = 0, written = 0; written < bytes; session++) {
    const [sessionId, model, project] = [name(36), MODELS[below(3)], `project-${session % 12}`];
    let [at, cached, lines] = [Date.UTC(2026, 10, 1) + below(28 * 86_400_000), 0, ""];
    const line = (fields) => (lines += JSON.stringify({ ...fields, sessionId, timestamp: new Date(at).toISOString() }) + "\n");
    const envelope = () => ({ parentUuid: name(36), isSidechain: false, userType: "external", cwd: `/src/${project}`, version: "2.1.114", gitBranch: "main", uuid: name(36) });
    for (let turn = 0, turns = kind === "short" ? 200 + below(1600) : 20 + below(200); turn < turns; turn++) {
      const gap = random() < 0.03 ? 300_000 + below(3_000_000) : 2000 + below(40_000);
      at += gap;
      if (cached > 170_000) cached = 0;
      const [read, size] = [gap < 300_000 ? cached : 0, (cached || 15_000) + 100 + below(2500)];
      const usage = { input_tokens: 1 + below(9), cache_creation_input_tokens: size - read, cache_read_input_tokens: read, output_tokens: 10 + below(900), service_tier: "standard" };
      const [message, requestId] = [{ id: `msg_${name(24)}`, type: "message", role: "assistant", model, stop_reason: "tool_use" }, `req_${name(24)}`];
      cached = size;
      if (kind === "short") {
        line({ type: "assistant", version: "2.1.114", requestId, message: { ...message, usage } });
        continue;
      }
      usage.cache_creation = { ephemeral_5m_input_tokens: size - read, ephemeral_1h_input_tokens: 0 };
      for (const block of [{ type: "text", text: text(400) }, { type: "tool_use", id: `toolu_${name(24)}`, name: "Edit", input: { new_string: text(900) } }]) {
        line({ ...envelope(), message: { ...message, content: [block], usage }, requestId, type: "assistant" });
      }
      const result = text(3000);
      line({ ...envelope(), type: "user", message: { role: "user", content: [{ type: "tool_result", content: result }] }, toolUseResult: { stdout: result } });
    }
    mkdirSync(`${folder}/projects/${project}`, { recursive: true });
    writeFileSync(`${folder}/projects/${project}/${sessionId}.jsonl`, lines);
    written += Buffer.byteLength(lines);
  }
}
