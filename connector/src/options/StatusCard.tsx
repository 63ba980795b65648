import { allow } from "../access";
import type { Pairing, Status } from "../saved";
import type { Obstacle } from "../wire.generated";
import { forget } from "./actions";
import { Form } from "./Form";

const OBSTACLES: Record<Obstacle, string> = {
  sign_in: "The site wants you to sign in.",
  bot_check: "The site shows a bot check, which is for you to answer.",
  usage_limit: "The site says that you have reached its usage limit.",
  tab_closed: "The site's tab was closed.",
  no_permission: "The connector has no access to the site.",
  unreachable: "The site did not load.",
  page_changed: "The site no longer fits its adapter.",
  page_error: "The site shows an error.",
  no_reply: "The site did not reply.",
};

function describe(status: Status): string {
  switch (status.state) {
    case "unpaired":
      return "Not paired.";
    case "waiting":
      return "Waiting for Handrail, which connects when a task needs the browser.";
    case "connected":
      return status.obstacle ? `Connected. ${OBSTACLES[status.obstacle]}` : "Connected and ready.";
    case "refused":
      return status.message;
  }
}

export function StatusCard({ status, pairing }: { status: Status; pairing: Pairing | undefined }) {
  const origin = pairing && new URL(pairing.address).origin;
  return (
    <section>
      <h2>Status</h2>
      <p role="status">{describe(status)}</p>
      {origin && (
        <>
          <p>
            Paired for {origin}. In Handrail, choose the model <code>browser:{pairing.site}</code>.
          </p>
          {status.state === "connected" && status.obstacle === "no_permission" && (
            <Form action="Allow access" onSubmit={() => allow(origin)} />
          )}
          <Form action="Forget this pairing" onSubmit={forget} />
        </>
      )}
    </section>
  );
}
