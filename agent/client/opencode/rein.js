import { Session } from "../pluginfile/session.js";

/** @typedef {import("@opencode-ai/sdk").AssistantMessage} Reply */

const changesNothing = ["read", "grep", "glob", "skill", "todowrite", "question", "webfetch", "websearch"];

// `opencode run` ends at the agent's first stop, so a reminder would be lost.
const endsAtStop = process.argv.includes("run");

/** @type {import("@opencode-ai/plugin").Plugin} */
export default async function rein({ client, directory }) {
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  /** The turn at hand in each session that is no subagent's. @type {Map<string, { words: string, reminded: boolean, reply?: Reply }>} */
  const turns = new Map();
  /** @type {string[]} */
  let servers = [];
  let stopping = Promise.resolve();

  /** A subagent works in its parent's session. @param {string} id @returns {Promise<Session>} */
  async function sessionOf(id) {
    const known = sessions.get(id);
    if (known) return known;
    const parent = (await client.session.get({ path: { id } })).data?.parentID;
    const place = parent ? { ...(await sessionOf(parent)).place, agent_id: id } : { session_id: id, cwd: directory, mcp_servers: servers };
    const session = new Session("opencode", place);
    sessions.set(id, session);
    return session;
  }

  /** @param {string} id */
  async function stop(id) {
    const turn = turns.get(id);
    if (!turn) return;
    turns.delete(id);
    const { reply, words, reminded } = turn;
    const wasInterrupted = reply?.finish !== "stop" || reply.error !== undefined;
    const reminder = await sessions.get(id)?.stopped(words, !wasInterrupted && !reminded && !endsAtStop);
    if (!reminder || !reply) return;
    await client.session.promptAsync({
      path: { id },
      body: {
        agent: reply.mode,
        model: { providerID: reply.providerID, modelID: reply.modelID },
        parts: [{ type: "text", text: reminder, metadata: { rein: true } }],
      },
    });
  }

  return {
    async config(config) {
      servers = Object.keys(config.mcp ?? {});
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await sessionOf(sessionID);
      if (session.place.agent_id) return;
      const texts = parts.filter((part) => part.type === "text");
      const reminded = texts.some((part) => part.metadata?.rein);
      turns.set(sessionID, { words: "", reminded });
      if (reminded) return;
      const text = await session.prompted(texts.flatMap((part) => (part.synthetic ? [] : part.text)).join("\n"));
      // Parts are shown in the order of their ids.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}rein`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    async "tool.execute.before"({ sessionID, tool }, { args }) {
      const refusal = await (await sessionOf(sessionID)).before(tool, args);
      if (refusal) throw new Error(refusal.reason);
    },
    async "tool.execute.after"({ sessionID, tool, args }, result) {
      if (changesNothing.includes(tool)) return;
      // An MCP tool's result comes as its server gave it, and a failed subagent has none.
      const content = /** @type {{ content?: object[] } | undefined} */ (result)?.content;
      const text = await (await sessionOf(sessionID)).after(tool, args, content ?? result?.output);
      if (text && content) content.push({ type: "text", text });
      else if (text && result) result.output += `\n\n${text}`;
    },
    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.OPENCODE_SESSION_ID = (await sessionOf(sessionID)).place.session_id;
    },
    async event({ event }) {
      if (event.type === "message.updated") {
        const { info } = event.properties;
        const turn = turns.get(info.sessionID);
        if (turn && info.role === "assistant") turn.reply = info;
      } else if (event.type === "message.part.updated") {
        const { part } = event.properties;
        const turn = turns.get(part.sessionID);
        if (turn && part.type === "text" && part.messageID === turn.reply?.id) turn.words = part.text;
      } else if (event.type === "session.compacted") {
        const session = sessions.get(event.properties.sessionID);
        if (session) session.needsBriefing = true;
      } else if (event.type === "session.idle") {
        stopping = stopping.then(() => stop(event.properties.sessionID)).catch(() => {});
      }
    },
    // opencode waits for no event's handler, and may exit before it has passed on the last.
    async dispose() {
      await stopping;
      await Promise.all([...turns].map(([id, turn]) => sessions.get(id)?.stopped(turn.words, false)));
    },
  };
}
