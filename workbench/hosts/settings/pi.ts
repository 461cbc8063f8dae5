// workbench for Pi. `workbench setup pi` writes this file, and overwrites changes to it.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";

const WORKBENCH = ["workbench"];
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;
const READING_TOOLS = ["read", "grep", "find", "ls"];
const MAX_TEXT = 100_000;

type Reply = {
  ok: boolean;
  attention: boolean;
  summary: string;
  text?: string;
  data?: any;
  diagnostics: { code: string; severity: string; message: string }[];
};
type Options = { format?: "text"; signal?: AbortSignal; progress?: (message: string) => void };
type Waiter = Options & { resolve: (reply: Reply) => void };

/** One `workbench agent` process. */
class Agent {
  alive = true;
  readonly ended: Promise<void>;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly waiting = new Map<number, Waiter>();
  private lastId = 0;

  constructor(cwd: string) {
    // In its own process group, so that Ctrl-C is Pi's to interpret. It exits when Pi does.
    this.child = spawn(WORKBENCH[0], [...WORKBENCH.slice(1), "agent"], { cwd, detached: true });
    let partial = "";
    let errors = "";
    this.child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      const lines = (partial + chunk).split("\n");
      partial = lines.pop()!;
      for (const line of lines) if (line.startsWith("{")) this.receive(JSON.parse(line));
    });
    this.child.stderr.setEncoding("utf8").on("data", (text) => (errors = (errors + text).slice(-2000)));
    this.child.stdin.on("error", () => {}); // "close" reports it
    this.child.on("error", (error) => (errors = `${error.message}. Run \`workbench setup pi\` again.`));
    this.child.on("exit", () => (this.alive = false));
    this.ended = new Promise((done) =>
      this.child.on("close", (code, signal) => {
        this.alive = false;
        const cause = errors.trim() || "It restarts with the next request.";
        const message = `workbench agent ended (${signal ?? code}). ${cause}`;
        const diagnostics = [{ code: "TOOL_UNAVAILABLE", severity: "error", message }];
        const reply = { ok: false, attention: true, summary: message, text: message, diagnostics };
        for (const waiter of this.waiting.values()) waiter.resolve(reply);
        done();
      }),
    );
  }

  async ask(request: object, options: Options = {}): Promise<Reply> {
    const id = ++this.lastId;
    const cancel = () => void this.ask({ tool: "cancel", args: { id } });
    const reply = new Promise<Reply>((resolve) => this.waiting.set(id, { ...options, resolve }));
    this.child.stdin.write(`${JSON.stringify({ id, ...request, format: options.format }, wellFormed)}\n`);
    if (options.signal?.aborted) cancel();
    options.signal?.addEventListener("abort", cancel);
    try {
      return await reply;
    } finally {
      this.waiting.delete(id);
      options.signal?.removeEventListener("abort", cancel);
    }
  }

  stop(): Promise<void> {
    this.child.stdin.end();
    this.child.kill();
    return this.ended;
  }

  private receive(message: any): void {
    // A line too long to read is answered without its id, and it was the last one sent.
    const waiter = this.waiting.get(message.id ?? this.lastId);
    if (message.event) waiter?.progress?.(message.message);
    else waiter?.resolve(message);
  }
}

/** Half a surrogate pair is not valid JSON text. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

function textOf(content: any): string {
  return Array.isArray(content) ? content.flatMap((block) => block.text ?? []).join("\n") : String(content ?? "");
}

function clipped(text: unknown): string {
  return String(text ?? "").slice(0, MAX_TEXT);
}

export default function (pi: any) {
  let agent: Agent | undefined;

  function ask(ctx: any, tool: string, args: object, options?: Options): Promise<Reply> {
    if (!agent?.alive) agent = new Agent(ctx.cwd);
    return agent.ask({ tool, args, session: ctx.sessionManager.getSessionId() }, options);
  }

  function tellUser(ctx: any, reply: Reply): void {
    const notes = reply.diagnostics.filter((note) => note.severity !== "info");
    const outputs = (reply.data?.runs ?? []).map((run: any) => run.output.trim().slice(-1000));
    const lines = new Set([reply.summary, ...notes.map((note) => note.message), ...outputs]);
    const text = `workbench: ${[...lines].filter(Boolean).join("\n")}`.replace(CONTROLS, "");
    if (ctx.hasUI) ctx.ui.notify(text, reply.attention ? "warning" : "info");
    else if (reply.attention) console.error(text);
  }

  const offered = new Set<string>();
  async function offerTools(ctx: any): Promise<void> {
    const listing = await ask(ctx, "tools", { forModel: true });
    if (listing.attention) tellUser(ctx, listing);
    for (const { name, description, inputSchema } of listing.data?.tools ?? []) {
      if (offered.has(name)) continue;
      offered.add(name);
      pi.registerTool({
        name,
        label: name,
        description,
        parameters: inputSchema,
        async execute(_id: string, args: object, signal: AbortSignal, onUpdate: any, ctx: any) {
          const result = (text?: string) => ({ content: [{ type: "text", text }], details: {} });
          const progress = (message: string) => onUpdate?.(result(message));
          const reply = await ask(ctx, name, args, { format: "text", signal, progress });
          if (!reply.ok) throw new Error(reply.text ?? reply.summary);
          return result(reply.text);
        },
      });
    }
  }

  pi.on("session_start", (_event: any, ctx: any) => offerTools(ctx));
  pi.on("session_shutdown", () => agent?.stop());

  pi.on("before_agent_start", async (event: any, ctx: any) => {
    if (event.messageType === "custom") return; // only a prompt resets the retry budget
    await offerTools(ctx); // the last turn may have made a Cargo.toml, or mended the config
    const reply = await ask(ctx, "turn_begin", { prompt: clipped(event.prompt), host: "pi" });
    if (reply.attention) tellUser(ctx, reply);
    const content = reply.data?.feedback;
    if (content) return { message: { customType: "workbench", content, display: true } };
  });

  pi.on("tool_result", async (event: any, ctx: any) => {
    const isOwn = offered.has(event.toolName); // workbench has journalled its own calls
    const isEdit = ["write", "edit"].includes(event.toolName);
    const withFeedback = (...replies: Reply[]) => {
      const added = replies.flatMap(({ data }) => (data?.feedback ? [{ type: "text", text: data.feedback }] : []));
      if (added.length) return { content: [...event.content, ...added] };
    };
    if (isOwn) return withFeedback(await ask(ctx, "tool_used", { name: "", mayWrite: false }));
    const used = await ask(ctx, "tool_used", {
      name: event.toolName.slice(0, 200),
      summary: clipped(event.input?.command ?? event.input?.pattern ?? event.input?.path),
      ok: !event.isError,
      output: event.isError ? textOf(event.content).slice(-MAX_TEXT) : undefined,
      mayWrite: !isEdit && !READING_TOOLS.includes(event.toolName),
    });
    if (event.isError || !isEdit) return withFeedback(used);
    // Pi's own tools read a leading @ and ~ this way.
    const path = String(event.input.path).replace(/^@/, "").replace(/^~(?=\/)/, () => process.env.HOME!);
    const reply = await ask(ctx, "file_edited", { path }, { signal: ctx.signal });
    // Faults in the config or its trust reach the user once, at the end of the turn.
    return withFeedback(used, reply);
  });

  pi.on("agent_end", async (event: any, ctx: any) => {
    if (["aborted", "error"].includes(event.messages.at(-1)?.stopReason)) return;
    const said = clipped(textOf(event.messages.findLast((each: any) => each.role === "assistant")?.content));
    const reply = await ask(ctx, "turn_end", { message: said }, { signal: ctx.signal });
    if (reply.data?.followUp) {
      const message = { customType: "workbench", content: reply.data.followUp, display: true };
      pi.sendMessage(message, { deliverAs: "followUp", triggerTurn: true });
    } else if (reply.attention || reply.data?.runs?.length) {
      tellUser(ctx, reply);
    }
  });
}
