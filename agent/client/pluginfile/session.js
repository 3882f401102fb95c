import { execFile } from "node:child_process";
import { homedir } from "node:os";

/**
 * @typedef {{ session_id: string, cwd: string, agent_id?: string, mcp_servers?: string[], has_ui?: boolean }} Place
 * @typedef {{ permissionDecision?: string, permissionDecisionReason?: string, additionalContext?: string }} Specific
 * @typedef {{ reason?: string, hookSpecificOutput?: Specific }} Answer
 */

// rein init leaves a link to the binary here, for this plugin and for the agent's shell.
const linkDir = `${homedir()}/.local/share/rein/bin`;
const path = process.env.PATH?.split(":") ?? [];
if (!path.includes(linkDir)) process.env.PATH = [...path, linkDir].join(":");

// A Session puts one conversation's events to rein. If rein fails, a call is blocked and nothing else is.
export class Session {
  /** @param {string} client @param {Place} place */
  constructor(client, place) {
    this.client = client;
    this.place = place;
    this.needsBriefing = true;
  }

  /** Resolves to what the agent is told with a prompt. @param {string} prompt */
  async prompted(prompt) {
    return paragraphs(await this.briefing(), await this.send("UserPromptSubmit", { prompt }).catch(() => ""));
  }

  /** Resolves to nothing for a call that may go on. @param {string} tool @param {object} input */
  async before(tool, input) {
    try {
      const output = await this.send("PreToolUse", { tool_name: tool, tool_input: input });
      if (!output) return undefined;
      const answer = parse(output).hookSpecificOutput;
      return { asks: answer?.permissionDecision === "ask", reason: answer?.permissionDecisionReason ?? output };
    } catch (error) {
      const [lead, why] = ["rein: tool call blocked: ", /** @type {Error} */ (error).message];
      return { asks: false, reason: why.startsWith(lead) ? why : lead + why };
    }
  }

  /** Resolves to what the agent is told with a result. @param {string} tool @param {object} input @param {unknown} result */
  async after(tool, input, result) {
    const answer = await this.notify("PostToolUse", { tool_name: tool, tool_input: input, tool_response: result });
    return paragraphs(await this.briefing(), answer?.hookSpecificOutput?.additionalContext);
  }

  /** Resolves to a reminder, if there is one. @param {string} lastWords @param {boolean} mayRemind */
  async stopped(lastWords, mayRemind) {
    const answer = await this.notify("Stop", { last_assistant_message: lastWords, stop_hook_active: !mayRemind });
    return answer?.reason;
  }

  async briefing() {
    if (!this.needsBriefing || this.place.agent_id) return "";
    this.needsBriefing = false;
    return this.send("SessionStart", {}).catch((error) => `rein: ${error.message}`);
  }

  /** @param {string} name @param {object} fields */
  notify(name, fields) {
    return this.send(name, fields).then(parse).catch(() => undefined);
  }

  /** @param {string} name @param {object} fields @returns {Promise<string>} */
  send(name, fields) {
    return new Promise((resolve, reject) => {
      const event = JSON.stringify({ hook_event_name: name, ...this.place, ...fields });
      // The time limit is longer than rein waits for a person's answer.
      const options = { env: process.env, timeout: 60_000, killSignal: 9 };
      const child = execFile("rein", ["hook", this.client], options, (error, stdout, stderr) => {
        if (error) reject(new Error(explain(error, stderr.trim())));
        else resolve(stdout.trim());
      });
      child.stdin?.on("error", () => {}); // the exit status tells
      child.stdin?.end(event);
    });
  }
}

/** @param {string} output @returns {Answer} */
function parse(output) {
  try {
    return JSON.parse(output);
  } catch {
    throw new Error("rein's answer is not understood (hook-failed)");
  }
}

/** @param {import("node:child_process").ExecFileException} error @param {string} said */
function explain(error, said) {
  if (error.code === "ENOENT") return "the rein binary is not found (binary-missing). A person must install rein, then run: rein init";
  if (error.killed) return "rein did not answer in time (hook-failed)";
  if (said.endsWith("(hook-failed)")) return said;
  return `${said.slice(0, 2000) || `rein ended with ${error.signal ?? error.code}`} (hook-failed)`;
}

/** @param {(string | undefined)[]} parts */
function paragraphs(...parts) {
  return parts.filter(Boolean).join("\n\n");
}
