// A remote extension host outlives its window by hours if the connection drops.

import * as vscode from "vscode";

const BEAT_MILLISECONDS = 5000;
const MISSED_BEATS = 2;

export function watchClient(onChange: () => void): { isConnected(): boolean; dispose(): void } {
  let unanswered = 0;

  function beat(): void {
    if (unanswered++ === MISSED_BEATS) onChange();
    if (unanswered > 1) return;
    // Any call would do that the window itself must answer.
    void vscode.commands.executeCommand("setContext", "handrail.bridge", true).then(heard, heard);
  }

  function heard(): void {
    const wasLost = unanswered > MISSED_BEATS;
    unanswered = 0;
    if (wasLost) onChange();
  }

  const timer = vscode.env.remoteName ? setInterval(beat, BEAT_MILLISECONDS) : undefined;
  return { isConnected: () => unanswered <= MISSED_BEATS, dispose: () => clearInterval(timer) };
}
