import * as vscode from "vscode";
import type {
  ApprovalItem,
  AttachmentItem,
  Controller,
  FactItem,
  FileItem,
  Item,
  QuestionItem,
  ResultItem,
  TaskPlan,
  ToolItem,
  WorkflowItem,
} from "../../../protocol.generated";
import { aboutAttachment, answersTo, extent, origin, target } from "../../../proposals";
import { revealed } from "../../../revealed";
import { cost, count, FACT_WORDS, isToldElsewhere, progress, STATUS_WORDS } from "../../../words";
import { aboutFile, downloadAddress } from "../../../sentFiles";
import type { Engine } from "../../engine";
import type { Editing } from "../../parts";
import { decideFact } from "../../panel/facts";
import { describe } from "../../problem";
import { answerApproval } from "../../workflows/answering";
import { saveAttachment } from "../../workflows/attachments";
import type { Buttons } from "./buttons";
import { answerTo } from "./questions";
import { codeBlock, plain } from "./text";

/** Draws one task in VS Code's chat, where text can be added but never changed. */
export class Reply implements vscode.Disposable {
  finished = false;
  private plan = "";
  private controller = "";
  private hasCompacted = false;
  private isWorkflow = false;
  private readonly answers = new Map<number, string>();
  private readonly drawn = new Set<number>();
  private readonly questions = new Map<number, vscode.CancellationTokenSource>();

  constructor(
    private readonly chat: string,
    private readonly stream: vscode.ChatResponseStream,
    private readonly buttons: Buttons,
    private readonly engine: Engine,
    private readonly editing: Editing,
  ) {}

  /** An item may come more than once. */
  show(item: Item): void {
    if (item.type === "answer") {
      this.showAnswer(item.id, item.text);
    } else if (item.type === "workflow" && item.status === "running") {
      this.showProgress(item);
    } else if ("state" in item && item.state !== "open") {
      this.questions.get(item.id)?.cancel();
      if (!this.questions.delete(item.id)) return;
      if (item.state === "approved") this.say("Approved.");
      else if (item.state === "answered") this.say(`Answer: ${item.answer}`);
    } else if (item.type === "tool" && item.status === "running") {
      this.stream.progress(item.kind === "run" ? "Running a command" : "Working");
    } else if (item.type === "subagent" && item.status === "running") {
      this.stream.progress("Subagents are working");
    } else if (item.type === "plan") {
      this.showPlan(item.plan);
    } else if (!this.drawn.has(item.id)) {
      this.drawn.add(item.id);
      this.drawOnce(item).catch((error: unknown) => this.say(describe(error).text));
    }
  }

  showControl({ client, name }: Controller, own: string): void {
    if (client !== own && client !== this.controller) this.say(`Control has passed to ${name}.`);
    this.controller = client;
  }

  extend(id: number, text: string): void {
    const shown = this.answers.get(id);
    if (shown === undefined || !text) return;
    this.answers.set(id, shown + text);
    this.stream.markdown(text);
  }

  discard(id: number): void {
    if (!this.answers.delete(id)) return;
    this.say(
      this.isWorkflow ? "The text above was not the final reply." : "The reply above broke off.",
    );
  }

  dispose(): void {
    this.finished = true;
    for (const question of this.questions.values()) question.cancel();
  }

  private say(text: string): void {
    if (!this.finished) this.stream.markdown(plain(revealed(text)));
  }

  /** The final text need not be what was streamed: a secret may be masked in it. */
  private showAnswer(id: number, text: string): void {
    let shown = this.answers.get(id);
    if (shown?.startsWith(text)) return;
    if (shown === undefined || !text.startsWith(shown)) {
      this.stream.markdown("\n\n");
      this.answers.set(id, (shown = ""));
    }
    this.extend(id, text.slice(shown.length));
  }

  /** VS Code reads it as Markdown, so it names no node. */
  private showProgress({ nodes }: WorkflowItem): void {
    this.isWorkflow = true;
    const ended = nodes.filter(({ status }) => status !== "running").length;
    if (!this.answers.size) this.stream.progress(`The workflow has run ${count(ended, "node")}`);
  }

  private async drawOnce(item: Item): Promise<void> {
    if (item.type === "tool" && !isToldElsewhere(item)) this.say(outcome(item));
    else if (item.type === "notice") this.say(item.text);
    else if (item.type === "steer") this.say(`Steered: ${item.text}`);
    else if (item.type === "subagent")
      this.say(
        `Subagent: ${item.objective} · ${STATUS_WORDS[item.status]} · ${cost(item.cost_usd)}`,
      );
    else if (item.type === "compaction" && !this.hasCompacted) {
      this.hasCompacted = true; // a long task compacts many times, and nothing here can be folded
      this.say(`${item.title}.`);
    } else if (item.type === "result") this.finish(item);
    else if (item.type === "fact") this.propose(item);
    else if (item.type === "file") this.offer(item);
    else if (item.type === "attachment") this.attach(item);
    else if (item.type === "approval") await this.ask(item);
    else if (item.type === "question") await this.put(item);
  }

  private offer(item: FileItem): void {
    this.say(`File: ${item.name} (${aboutFile(item)})`);
    const address = downloadAddress(item);
    if (address)
      this.buttons.keep(this.stream, "Download", async () => {
        await vscode.env.openExternal(vscode.Uri.parse(address));
      });
  }

  private attach(item: AttachmentItem): void {
    this.say(`Attachment: ${item.name} (${aboutAttachment(item)})`);
    this.buttons.keep(this.stream, "Download…", () => saveAttachment(this.engine, this.chat, item));
  }

  private propose({ fact, decision, text }: FactItem): void {
    if (decision !== "proposed") return;
    this.say(`${FACT_WORDS.proposed} ${text}`);
    const titles = { accept: "Accept…", edit: "Edit…", reject: "Reject…" };
    for (const action of ["accept", "edit", "reject"] as const)
      this.buttons.keep(this.stream, titles[action], () => decideFact(this.engine, fact, action));
  }

  /** In full only when its words change. */
  private showPlan(plan: TaskPlan): void {
    const steps = plan.steps.map(({ text }, index) => `${index + 1}. ${text}`);
    const words = [...steps, ...plan.criteria.map((text) => `Done when: ${text}`)].join("\n");
    this.say(`Plan: ${progress(plan)}`);
    if (words !== this.plan) this.stream.markdown(codeBlock(words, "text"));
    this.plan = words;
  }

  private async put(item: QuestionItem): Promise<void> {
    const question = new vscode.CancellationTokenSource();
    this.questions.set(item.id, question);
    const answer = await answerTo(item, this.stream, this.buttons, question.token);
    if (!answer) return;
    await this.engine.mutate("question/answer", { chat: this.chat, id: item.id, answer });
  }

  private async ask(item: ApprovalItem): Promise<void> {
    const { id, digest, title, reason, command, program, diff, proposal } = item;
    const question = new vscode.CancellationTokenSource();
    this.questions.set(id, question);
    this.say(`${proposal ? origin(proposal) : "Approval needed"}: ${title}`);
    for (const words of [proposal?.description, reason]) if (words) this.say(words);
    if (command) this.stream.markdown(codeBlock(revealed(command), "sh"));
    if (program) this.say(`Starts ${program}`);
    for (const file of proposal?.files ?? []) {
      this.say(`${target(file)} (${extent(file)})`);
      this.showDiff(file.diff);
    }
    if (!proposal) this.showDiff(diff);
    if (diff) void this.editing.showApproval(this.chat, id);
    const titles = answersTo(proposal);
    await this.buttons.offer(this.stream, titles, question.token, (picked) =>
      answerApproval(this.engine, this.chat, item, { digest, approve: picked === titles[0] }),
    );
  }

  private showDiff(diff: string): void {
    if (diff) this.stream.markdown(codeBlock(revealed(diff.replace(/\n$/, "")), "diff"));
  }

  private finish({ task, status, reason, files, commands }: ResultItem): void {
    const { chat, stream } = this;
    if (status !== "done") this.say(`The task ended as ${status}. ${reason ?? ""}`);
    for (const { path, added, removed } of files) this.say(`Changed ${path} +${added} -${removed}`);
    for (const { command, exit_code, stale } of commands) {
      const verdict = exit_code === 0 ? "Passed" : exit_code === null ? "Unfinished" : "Failed";
      this.say(`${verdict}${stale ? " (stale)" : ""}: ${command}`);
    }
    if (this.isWorkflow && status === "failed") {
      const command = "handrail.openSettings";
      stream.button({ title: "Workflow Settings", command, arguments: ["workflows"] });
    }
    if (files.length)
      stream.button({ title: "Review", command: "handrail.reviewTask", arguments: [chat, task] });
    stream.button({ title: "Open in Handrail", command: "handrail.showChat", arguments: [chat] });
    this.finished = true;
  }
}

function outcome({ id, title, status, summary: cut, text, kind }: ToolItem): string {
  const summary = kind === "edit" && status === "failed" && text ? text : cut;
  if (status === "declined") return `${title} · declined`;
  const notes = [status === "done" ? "" : status.replace("_", " "), summary].filter(Boolean);
  if (status === "unknown") notes.push(`e${id}`);
  return [title, ...notes].join(" · ");
}
