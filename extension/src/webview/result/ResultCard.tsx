import type { CommandSummary, ResultItem } from "../../protocol.generated";
import { Shortlist } from "../controls/Shortlist";
import { tell } from "../host";
import { cost, duration, STATUS_WORDS } from "../../words";
import { EditedFiles } from "./EditedFiles";

const LATEST_COMMANDS = 4;

interface Props {
  item: ResultItem;
  started: number | undefined;
  isLast: boolean;
  revision: number;
  byWorkflow: boolean;
}

/** What the record shows, whatever the model has claimed. */
export function ResultCard({ item, started, isLast, revision, byWorkflow }: Props) {
  const { status, reason, files, commands, cap, raise_to } = item;
  const elapsed = started === undefined ? "" : `${duration(item.at - started)} · `;
  return (
    <section class="result" aria-label="Result">
      {files.length > 0 && <EditedFiles item={item} revision={revision} />}
      {commands.length > 0 && (
        <div class="ledger">
          <Shortlist
            label="Checks"
            limit={LATEST_COMMANDS}
            fromEnd
            rows={commands.map((command) => (
              <li class="line">
                <code class="grow clipped" title={command.command}>
                  {command.command}
                </code>{" "}
                <Verdict {...command} />
              </li>
            ))}
          />
        </div>
      )}
      <div class="line outcome">
        <h3 class={status === "failed" ? "bad" : ""}>{STATUS_WORDS[status]}</h3>
        <span class="grow quiet">
          {elapsed + (byWorkflow ? cost(item.cost_usd) : spending(item))}
        </span>
        {isLast && status !== "done" && (
          <button onClick={() => tell({ type: "resume" })}>Resume</button>
        )}
      </div>
      {reason && <p class="verbatim">{reason}</p>}
      {isLast && byWorkflow && status === "failed" && (
        <button onClick={() => tell({ type: "workflowSettings" })}>Workflow Settings</button>
      )}
      {isLast && cap && (
        <button
          class="primary"
          onClick={() => tell({ type: "raiseCap", cap, suggested: raise_to ?? 0 })}
        >
          Raise cap and resume
        </button>
      )}
    </section>
  );
}

function Verdict({ exit_code, stale, in_browser }: CommandSummary) {
  if (exit_code === null) return <span class="quiet">not finished</span>;
  const passed = exit_code === 0;
  const words = passed ? "passed" : in_browser ? "failed" : `failed (exit ${exit_code})`;
  if (!stale) return <span class={passed ? "good" : "bad"}>{words}</span>;
  return (
    <span class="doubtful" title="It did not see the final text of the edited files.">
      {words}, stale
    </span>
  );
}

function spending({ usage, cost_usd, estimated }: ResultItem): string {
  const tokens = `${(usage.input_tokens + usage.output_tokens).toLocaleString()} tokens`;
  return `${tokens}${estimated ? " (estimated)" : ""} · ${cost(cost_usd)}`;
}
