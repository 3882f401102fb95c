// Hands OpenClaw's events to `rein hook openclaw`, and carries out its answers.
import { ask, timeoutMs } from "./rein.js";

// OpenClaw's own limit is the longer, so that a block comes with rein's words.
const patient = { timeoutMs: timeoutMs + 5000 };

// OpenClaw answers /approve by itself, before any plugin sees the message.
const commands = {
  allow: "Let a call that rein has blocked through, once",
  deny: "Refuse a call that rein has blocked",
};

// Tool Search reports only its own call, with the real tool's result inside.
function outcome({ toolName, args, result, isError }) {
  if (toolName === "tool_call" && result.details?.tool && result.details.result) {
    return outcome({ toolName: result.details.tool.name, args: args.args ?? args, result: result.details.result, isError });
  }
  const failed = isError || ["blocked", "error"].includes(result.details?.status);
  return { tool: toolName, input: args, failed, text: result.content?.flatMap((part) => part.text ?? []).join("\n") };
}

export default {
  id: "rein",
  name: "rein",
  register(api) {
    // The hooks are not told where a tool runs, so this follows OpenClaw's order.
    function folder({ agentId, sessionKey }) {
      const config = api.runtime.config.current();
      const entry = sessionKey ? api.runtime.agent.session.getSessionEntry({ agentId, sessionKey }) : undefined;
      return (
        entry?.spawnedCwd ??
        config.agents?.entries?.[agentId]?.cwd ??
        config.agents?.defaults?.cwd ??
        entry?.spawnedWorkspaceDir ??
        api.runtime.agent.resolveAgentWorkspaceDir(config, agentId)
      );
    }

    // An MCP tool's hook is given another key for the same session, so the first one stands.
    const keys = new Map();
    function about({ agentId, sessionId, sessionKey, abortSignal }, event) {
      sessionKey = keys.get(sessionId) ?? sessionKey;
      if (sessionId) keys.set(sessionId, sessionKey);
      return ask({ session: sessionKey ?? sessionId, cwd: folder({ agentId, sessionKey }), ...event }, abortSignal);
    }

    api.on("before_tool_call", async ({ toolName, toolKind, params }, ctx) => {
      try {
        const { decision, text, input } = await about(ctx, { event: "before", tool: toolName, kind: toolKind, input: params });
        return decision === "pass" ? input && { params: JSON.parse(input) } : { block: true, blockReason: text };
      } catch (error) {
        return { block: true, blockReason: `rein: tool call blocked: ${error.message}` };
      }
    }, patient);

    api.registerAgentToolResultMiddleware(async (event, ctx) => {
      try {
        const { result } = event;
        const { text } = await about(ctx, { event: "after", ...outcome(event) });
        if (text) return { result: { ...result, content: [...result.content, { type: "text", text }] } };
      } catch (error) {
        // An error from here would cost the agent its result.
        api.logger.warn(`rein: ${error.message}`);
      }
    }, { runtimes: ["openclaw"] });

    // Each turn gets the same briefing, which keeps the model's prompt cache. OpenClaw
    // will not prolong a turn that has changed anything, so a reminder waits for the next.
    const briefings = new Map();
    const reminders = new Map();
    api.on("before_prompt_build", async ({ prompt, currentUserMessage }, ctx) => {
      if (!briefings.has(ctx.sessionId)) briefings.set(ctx.sessionId, (await about(ctx, { event: "start" })).text);
      // A heartbeat, a timer and another agent start turns too.
      const byPerson = ctx.trigger === "user" && (ctx.inputProvenance?.kind ?? "external_user") === "external_user";
      const feedback = await about(ctx, { event: "prompt", text: byPerson ? (currentUserMessage ?? prompt) : "" }).then(
        ({ text }) => text,
        (error) => void api.logger.warn(`rein: ${error.message}`), // the turn keeps its briefing
      );
      const prependContext = [reminders.get(ctx.sessionId), feedback].filter(Boolean).join("\n\n") || undefined;
      reminders.delete(ctx.sessionId);
      return { appendSystemContext: briefings.get(ctx.sessionId), prependContext };
    });
    api.on("before_agent_finalize", async ({ lastAssistantMessage }, ctx) => {
      const { text } = await about(ctx, { event: "stop", text: lastAssistantMessage });
      if (text) reminders.set(ctx.sessionId, text);
    });
    api.on("session_end", ({ sessionId }) => {
      for (const known of [keys, briefings, reminders]) known.delete(sessionId);
    });

    for (const [name, description] of Object.entries(commands)) {
      async function handler({ args, isAuthorizedSender, gatewayClientScopes }) {
        try {
          const { text } = await ask({ event: name, text: args, authorised: isAuthorizedSender, scopes: gatewayClientScopes });
          return { text };
        } catch (error) {
          return { text: `rein: /${name} failed: ${error.message}` };
        }
      }
      api.registerCommand({ name, description, acceptsArgs: true, requireAuth: true, handler });
    }
  },
};
