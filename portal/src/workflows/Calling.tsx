// How to put a workflow to work.

import { Copyable } from "../ui/buttons";
import { Section } from "../ui/layout";
import type { WorkflowPlace } from "./WorkflowPage";

export function Calling({ at }: WorkflowPlace) {
  const { origin } = location;
  const body = JSON.stringify({ workflow_id: at.workflow, user_prompt: "Hello" });
  return (
    <>
      <Section
        title="In VS Code"
        about="The workflow proposes patches and commands, and you approve each."
      >
        <p>
          Run “Handrail: Sign In” with this address. Then run “Handrail: Select Agent”, and choose
          the workflow.
        </p>
        <Copyable name="address" text={origin} />
      </Section>
      <Section title="In a terminal" about="After handrail login, in your project's folder.">
        <Copyable
          name="handrail command"
          text={`handrail run --agent workflow:${at.workflow} "Hello"`}
        />
      </Section>
      <Section
        title="By webhook"
        about={
          <>
            It needs an API key, which you can make on <a href="/account">your account page</a>.
          </>
        }
      >
        <Copyable
          name="curl command"
          text={`curl ${origin}/api/webhooks/execute -H "Authorization: Bearer $KEY" --json '${body}'`}
        />
        <p class="hint">
          For events as they happen, add <code>/stream</code> to the address.
        </p>
      </Section>
      <Section title="As an MCP tool" about="Tick “Offer as an MCP tool” on the trigger, and save.">
        <p>Give your MCP client this address, with an API key as its bearer token.</p>
        <Copyable name="MCP address" text={`${origin}/api/orgs/${at.org}/mcp`} />
      </Section>
    </>
  );
}
