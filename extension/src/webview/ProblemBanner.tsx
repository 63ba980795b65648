import type { Problem, Remedy } from "../messages";
import { tell } from "./host";

const LABELS: Record<Remedy, string> = {
  retry: "Try Again",
  install: "Install the Engine",
  models: "Open Models and Keys",
  settings: "Open Settings",
  log: "Show Log",
  openFolder: "Open Folder",
  newChat: "New Chat",
};

export function ProblemBanner({ problem }: { problem: Problem }) {
  return (
    <div class="banner problem" role="alert">
      <p class="verbatim">{problem.text}</p>
      <div class="actions">
        {problem.remedies.map((remedy) => (
          <button key={remedy} onClick={() => tell({ type: "remedy", remedy })}>
            {LABELS[remedy]}
          </button>
        ))}
      </div>
    </div>
  );
}
