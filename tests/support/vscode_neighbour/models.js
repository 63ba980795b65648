// Provides models that follow a script, and uses another's. See support/neighbour_models.py.

const { appendFileSync, existsSync, readFileSync } = require("node:fs");
const { homedir } = require("node:os");
const { join } = require("node:path");
const vscode = require("vscode");

const { LanguageModelChatMessage, LanguageModelError } = vscode;
const { LanguageModelTextPart, LanguageModelToolCallPart, LanguageModelToolResultPart } = vscode;

const file = (name) => join(homedir(), "neighbour", name);
const read = (name) => JSON.parse(readFileSync(file(name), "utf8"));
const note = (name, value) => appendFileSync(file(name), `${JSON.stringify(value)}\n`);

function plain(part) {
  if (part instanceof LanguageModelTextPart) return { text: part.value };
  if (part instanceof LanguageModelToolCallPart)
    return { id: part.callId, name: part.name, input: part.input };
  if (part instanceof LanguageModelToolResultPart)
    return { answers: part.callId, content: part.content.map(plain) };
  return { type: part.mimeType, bytes: part.data.length };
}

function part({ text, id, name, input, answers, content }) {
  if (answers) return new LanguageModelToolResultPart(answers, content.map(part));
  return name ? new LanguageModelToolCallPart(id, name, input) : new LanguageModelTextPart(text);
}

let playing = { name: "", next: 0 };

async function respond(_model, messages, { tools = [] }, progress, token) {
  const { name, replies } = read("script.json");
  if (playing.name !== name) playing = { name, next: 0 };
  note("requests.jsonl", {
    at: performance.now(),
    tools: tools.map((tool) => tool.name),
    messages: messages.map(({ role, content }) => ({ role, content: content.map(plain) })),
  });
  for (const step of replies[playing.next++]) {
    if (step.fail) throw LanguageModelError[step.fail](step.message);
    if (step.hold) await new Promise((resolve) => token.onCancellationRequested(resolve));
    else progress.report(part(step));
  }
}

async function ask() {
  const { selector, messages, tools } = read("question.json");
  const parts = [];
  try {
    const [model] = await vscode.lm.selectChatModels(selector);
    const sent = messages.map((m) => new LanguageModelChatMessage(m.role, m.content.map(part)));
    for await (const piece of (await model.sendRequest(sent, { tools })).stream)
      parts.push(plain(piece));
    note("answers.jsonl", { parts });
  } catch ({ code, message }) {
    note("answers.jsonl", { code, message });
  }
}

exports.registerModels = () => {
  vscode.lm.registerLanguageModelChatProvider("neighbour", {
    provideLanguageModelChatInformation: () =>
      existsSync(file("models.json")) ? read("models.json") : [],
    provideLanguageModelChatResponse: respond,
    provideTokenCount: async (_, text) => text.length / 4,
  });
  vscode.commands.registerCommand("neighbour.ask", ask);
};
