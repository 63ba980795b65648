import type { ComponentChildren } from "preact";
import { api } from "../api/client";
import type { AgentAbilities } from "../api/generated";
import { Button, Switch } from "../ui/buttons";
import { ask, confirmRemoval } from "../ui/dialogs";
import { Section } from "../ui/layout";
import { Loaded, useLoad } from "../ui/loading";
import { announce, Badge } from "../ui/notices";
import type { AgentPlace } from "./AgentPage";

export function Abilities({ org, at }: AgentPlace) {
  const abilities = useLoad(() => api("GET /api/orgs/{org}/agents/{agent}/abilities", at));

  async function save({ searches_web, shares_workspace }: AgentAbilities) {
    await api("PUT /api/orgs/{org}/agents/{agent}/abilities", {
      ...at,
      body: { searches_web, shares_workspace },
    });
    await abilities.reload();
  }

  function share(now: AgentAbilities, shares_workspace: boolean) {
    const does = () => save({ ...now, shares_workspace });
    if (!shares_workspace) return does();
    return ask(
      "Share one workspace?",
      { verb: "Share", does },
      "Every member's chats can then read and change all the files in it.",
    );
  }

  const empty = (whose: string) =>
    confirmRemoval("Empty", `${whose} workspace`, "All the files in it are deleted for good.", () =>
      api("DELETE /api/orgs/{org}/agents/{agent}/workspace", at).then(() =>
        announce("The workspace is empty."),
      ),
    );

  return (
    <Section title="On the server">
      <Loaded of={abilities}>
        {(now) => (
          <>
            <Switch
              label="Web search"
              hint={
                now.can_search
                  ? "Its queries go to the server's search endpoint."
                  : "This server has no search endpoint. Its operator can set one."
              }
              on={now.searches_web && now.can_search}
              disabled={!org.isAdmin || !now.can_search}
              turn={(searches_web) => save({ ...now, searches_web })}
            />
            <Switch
              label="Shared workspace"
              hint="Off: each member has a folder of their own. On: all work in one."
              on={now.shares_workspace}
              disabled={!org.isAdmin}
              turn={(on) => share(now, on)}
            />
            <Line
              title="Commands"
              hint={
                now.can_run
                  ? "They run isolated, without network, and see only the workspace."
                  : `The agent runs none on this server. ${now.run_problem}`
              }
            >
              <Badge tone={now.can_run ? "good" : "warning"}>
                {now.can_run ? "Available" : "Unavailable"}
              </Badge>
            </Line>
            <Line
              title="Files that it sends"
              hint={
                now.scans_files
                  ? "They are scanned for viruses first, and withheld if the scan fails."
                  : "This server has no virus scanner, so they are marked as not scanned."
              }
            >
              <Badge tone={now.scans_files ? "good" : "warning"}>
                {now.scans_files ? "Scanned" : "Not scanned"}
              </Badge>
            </Line>
            {(org.isAdmin || !now.shares_workspace) && (
              <Line title="Workspace" hint="Its files stay from one chat to the next.">
                <Button
                  look="danger"
                  does={() => empty(now.shares_workspace ? "the shared" : "your")}
                >
                  Empty workspace
                </Button>
              </Line>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Line({
  title,
  hint,
  children,
}: {
  title: string;
  hint: string;
  children: ComponentChildren;
}) {
  return (
    <div class="setting">
      <div class="grow">
        <strong>{title}</strong>
        <p class="hint">{hint}</p>
      </div>
      {children}
    </div>
  );
}
