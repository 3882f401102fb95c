import { Session } from "../pluginfile/session.js";

const changesNothing = ["read", "grep", "find", "ls", "tool_search"];

/** pi loads an extension anew for each session. @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function rein(pi) {
  /** @type {Session | undefined} */
  let session;
  let [lastWords, reminded] = ["", false];

  /** @param {import("@earendil-works/pi-coding-agent").ExtensionContext} ctx */
  function sessionOf(ctx) {
    session ??= new Session("pi", { session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, has_ui: ctx.hasUI });
    return session;
  }

  // A prompt that is typed during a turn starts no run, so it is taken here.
  pi.on("input", async ({ source, text }, ctx) => {
    [lastWords, reminded] = ["", false];
    const content = await sessionOf(ctx).prompted(source === "extension" ? "" : text);
    if (content) pi.sendMessage({ customType: "rein", content, display: false }, { deliverAs: ctx.isIdle() ? "nextTurn" : "steer" });
  });

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    const refusal = await sessionOf(ctx).before(toolName, input);
    if (!refusal) return undefined;
    if (!refusal.asks) return { block: true, reason: refusal.reason };
    if (await ctx.ui.confirm("Let this call run?", refusal.reason)) return undefined;
    return { block: true, reason: `${refusal.reason}\n  answer: the user has refused this call; do not work round it` };
  });

  pi.on("tool_result", async ({ toolName, input, content, structuredContent }, ctx) => {
    if (changesNothing.includes(toolName)) return undefined;
    const text = await sessionOf(ctx).after(toolName, input, content);
    return text ? { content: [...content, { type: "text", text }], structuredContent } : undefined;
  });

  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") lastWords = message.content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
  });

  pi.on("session_compact", (_event, ctx) => {
    sessionOf(ctx).needsBriefing = true;
  });

  pi.on("agent_before_settle", async ({ entries, outcome }, ctx) => {
    const content = await sessionOf(ctx).stopped(lastWords, outcome === "completed" && !reminded);
    if (!content) return undefined;
    reminded = true;
    return { entries: [...entries, { type: "custom_message", customType: "rein", content, display: true }], continue: true };
  });
}
