// Tries the graph as it is on the canvas, saved or not.

import { Button } from "../ui/buttons";
import { type Entries, Form, TextArea } from "../ui/forms";
import type { Bench } from "./bench";
import { RunOutput } from "./RunOutput";
import type { Run } from "./useRun";

export interface Call {
  user_prompt: string;
  system_prompt: string;
  variables: Record<string, unknown>;
}

interface Props {
  bench: Bench;
  run?: Run;
  hidden: boolean;
  start: (call: Call) => Promise<unknown>;
  stop: () => Promise<unknown>;
}

export function TestRun({ bench, run, hidden, start, stop }: Props) {
  const does = (entries: Entries) =>
    start({
      user_prompt: entries.exact("message"),
      system_prompt: entries.exact("system"),
      variables: variablesIn(entries.text("variables")),
    });
  return (
    <section class="drawer" aria-label="Test run" hidden={hidden}>
      <div class="call">
        <Form
          verb="Run"
          does={does}
          others={
            run?.status === "running" && (
              <Button icon="stop" does={stop}>
                Stop
              </Button>
            )
          }
        >
          <TextArea label="Message" name="message" rows={2} placeholder="What a caller would ask" />
          <details>
            <summary class="hint">System prompt and variables</summary>
            <div class="stack">
              <TextArea label="System prompt" name="system" rows={2} optional />
              <TextArea
                label="Variables"
                name="variables"
                rows={3}
                optional
                code
                placeholder='{"name": "value"}'
              />
            </div>
          </details>
        </Form>
      </div>
      {run ? (
        <RunOutput bench={bench} run={run} />
      ) : (
        <p class="outcome hint">
          A test runs the graph as it is on the canvas, saved or not. It is a real run: it calls
          models and services.
        </p>
      )}
    </section>
  );
}

function variablesIn(text: string): Call["variables"] {
  try {
    return JSON.parse(text || "{}") as Call["variables"];
  } catch (error) {
    throw new Error(`The variables are not JSON: ${(error as Error).message}`, { cause: error });
  }
}
