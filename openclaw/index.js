// Hands OpenClaw's events to `rein hook openclaw`, and carries out its answers.
import { resolveCommandAuthorization, normalizeCommandBody } from "openclaw/plugin-sdk/command-auth-native";
import { ask, timeoutMs } from "./rein.js";

// OpenClaw's own limit is the longer, so that a block comes with rein's words.
const patient = { timeoutMs: timeoutMs + 5000 };

// OpenClaw has an /approve too, which a command of that name would hide. Its ids have another shape.
const approval = /^\/approve\s+([0-9a-f]{10}(?:\s.*)?)$/is;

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

    const about = (ctx, event) => ask({ session: ctx.sessionKey ?? ctx.sessionId, cwd: folder(ctx), ...event }, ctx.abortSignal);

    async function answer(event, text, authorised, scopes) {
      try {
        return (await ask({ event, text, authorised, scopes })).text;
      } catch (error) {
        return `rein: nothing changed: ${error.message}`;
      }
    }

    api.on("before_tool_call", async ({ toolName, toolKind, params }, ctx) => {
      try {
        const { decision, text, input } = await about(ctx, { event: "before", tool: toolName, kind: toolKind, input: params });
        return decision === "pass" ? input && { params: JSON.parse(input) } : { block: true, blockReason: text };
      } catch (error) {
        return { block: true, blockReason: `rein: tool call blocked: ${error.message}` };
      }
    }, patient);

    api.registerAgentToolResultMiddleware(async ({ toolName, args, result }, ctx) => {
      try {
        const output = result.content.flatMap((part) => part.text ?? []).join("\n");
        const { text } = await about(ctx, { event: "after", tool: toolName, input: args, text: output });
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
    api.on("before_prompt_build", async (_, ctx) => {
      if (!briefings.has(ctx.sessionId)) briefings.set(ctx.sessionId, (await about(ctx, { event: "start" })).text);
      const prependContext = reminders.get(ctx.sessionId);
      reminders.delete(ctx.sessionId);
      return { appendSystemContext: briefings.get(ctx.sessionId), prependContext };
    });
    api.on("before_agent_finalize", async ({ lastAssistantMessage }, ctx) => {
      const { text } = await about(ctx, { event: "stop", text: lastAssistantMessage });
      if (text) reminders.set(ctx.sessionId, text);
    });
    api.on("session_end", ({ sessionId }) => {
      briefings.delete(sessionId);
      reminders.delete(sessionId);
    });

    api.on("reply_dispatch", async ({ ctx, sendPolicy }, { cfg, dispatcher, recordProcessed, markIdle }) => {
      const words = approval.exec(normalizeCommandBody(ctx.commandText ?? "", { botUsername: ctx.BotUsername }));
      if (!words || ctx.CommandInterpretationSuppressed) return;
      const sender = resolveCommandAuthorization({ ctx, cfg, commandAuthorized: ctx.CommandAuthorized === true });
      const text = await answer("approve", words[1], sender.isAuthorizedSender, ctx.GatewayClientScopes);
      const queuedFinal = sendPolicy !== "deny" && dispatcher.sendFinalReply({ text });
      recordProcessed("completed", { reason: "rein" });
      markIdle("message_completed");
      return { handled: true, queuedFinal, counts: dispatcher.getQueuedCounts() };
    });

    api.registerCommand({
      name: "deny",
      description: "Refuse a call that rein has blocked",
      acceptsArgs: true,
      requireAuth: true,
      handler: async (ctx) => ({ text: await answer("deny", ctx.args, ctx.isAuthorizedSender, ctx.gatewayClientScopes) }),
    });
  },
};
