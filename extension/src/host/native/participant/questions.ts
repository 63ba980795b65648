import * as vscode from "vscode";
import type { QuestionItem } from "../../../protocol.generated";
import { withoutIcons } from "../../notices";
import type { Buttons } from "./buttons";
import { plain } from "./text";

const OWN_ANSWER = "Type an Answer…";
const TITLE_CHARACTERS = 60;

/** The user's answer, or undefined if `token` withdraws the question first. */
export async function answerTo(
  { text, choices }: QuestionItem,
  stream: vscode.ChatResponseStream,
  buttons: Buttons,
  token: vscode.CancellationToken,
): Promise<string | undefined> {
  stream.markdown(plain(`Question: ${text}`));
  const numbered = choices.map((choice, index) => `${index + 1}. ${choice}`);
  const titles = numbered.map((line) => withoutIcons(line.slice(0, TITLE_CHARACTERS)));
  for (const line of numbered) if (line.length > TITLE_CHARACTERS) stream.markdown(plain(line));
  while (!token.isCancellationRequested) {
    const picked = await buttons.offer(stream, [...titles, OWN_ANSWER], token);
    if (picked !== OWN_ANSWER) return choices[titles.indexOf(picked ?? "")];
    const options = { title: "Your answer", ignoreFocusOut: true };
    const typed = await vscode.window.showInputBox(options, token);
    if (typed?.trim()) return typed;
  }
  return undefined;
}
