// workbench for OpenCode. `workbench setup opencode` writes this file, and overwrites changes to it.
import { spawn, spawnSync } from "node:child_process";

const WORKBENCH = ["workbench"];
// `opencode run` exits as soon as the agent stops, so nobody can be sent back.
const LEAVES_AT_STOP = process.argv.slice(1).includes("run");

const textOf = (parts) => (parts ?? []).flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");

export const Workbench = async ({ client, directory }) => {
  const parents = new Map();
  const lastAnswers = new Map();
  const choices = new Map(); // a follow-up keeps the agent and the model that the user chose

  /** A subagent has a session of its own, and works in the turn of the one that started it. */
  async function topSession(id) {
    if (!parents.has(id)) parents.set(id, (await client.session.get({ path: { id } })).data?.parentID);
    return parents.get(id) ? topSession(parents.get(id)) : id;
  }

  function tellUser(message) {
    if (LEAVES_AT_STOP) console.error(message);
    else client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  }

  const command = (step) => [WORKBENCH[0], [...WORKBENCH.slice(1), "hook", step]];
  const event = (fields) => JSON.stringify({ host: "opencode", cwd: directory, ...fields });

  function replyOf({ error, stdout, stderr }) {
    if (error) tellUser(`workbench: ${error.message}. Run \`workbench setup opencode\` again.`);
    else if (stderr) tellUser(stderr.trim());
    const reply = JSON.parse(stdout || "{}");
    if (reply.systemMessage) tellUser(reply.systemMessage);
    return reply;
  }

  async function hook(step, id, fields) {
    const session_id = await topSession(id);
    const child = spawn(...command(step), { cwd: directory });
    const result = { stdout: "", stderr: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (result.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (result.stderr += text));
    child.stdin.on("error", () => {}); // the child's own end reports it
    child.stdin.end(event({ session_id, agent_id: session_id === id ? undefined : id, ...fields }));
    await new Promise((done) => child.on("close", done).on("error", (error) => done((result.error = error))));
    return replyOf(result);
  }

  async function stop(id) {
    // There is no answer after an abort or an error. That work is checked with the next turn.
    const last_assistant_message = lastAnswers.get(id);
    if (!lastAnswers.delete(id) || parents.get(id)) return;
    if (LEAVES_AT_STOP) {
      const input = event({ session_id: id, last_assistant_message, is_leaving: true });
      const { reason } = replyOf(spawnSync(...command("check"), { cwd: directory, input, encoding: "utf8" }));
      return reason && tellUser(`workbench: ${reason}`);
    }
    const { reason } = await hook("check", id, { last_assistant_message });
    const parts = [{ type: "text", text: reason }];
    if (reason) await client.session.promptAsync({ path: { id }, body: { ...choices.get(id), parts } });
  }

  return {
    async "chat.message"({ sessionID, variant }, { message, parts }) {
      choices.set(sessionID, { agent: message.agent, model: message.model, variant });
      lastAnswers.set(sessionID, "");
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const reply = await hook("begin", sessionID, { prompt: textOf(typed) });
      const text = reply.hookSpecificOutput?.additionalContext;
      const id = `${parts.at(-1)?.id ?? `prt_${Date.now()}`}w`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const tool_response = { output: result.output, exit_code: result.metadata?.exit };
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args, tool_response };
      const text = (await hook("accumulate", sessionID, call)).hookSpecificOutput?.additionalContext;
      // An MCP tool's result is still a list of blocks here.
      if (text && Array.isArray(result.content)) result.content.push({ type: "text", text });
      else if (text) result.output += `\n\n${text}`;
    },

    async "experimental.text.complete"({ sessionID }, { text }) {
      lastAnswers.set(sessionID, text);
    },

    async event({ event: { type, properties } }) {
      if (type === "message.updated" && properties.info.error) lastAnswers.delete(properties.info.sessionID);
      if (type === "session.error") lastAnswers.delete(properties.sessionID);
      if (type === "session.idle") await stop(properties.sessionID).catch((error) => tellUser(`workbench: ${error}`));
    },
  };
};
