import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Me, WaitingDevice } from "../api/generated";
import { address } from "../shell/router";
import { Button } from "../ui/buttons";
import { Field, Form } from "../ui/forms";
import { Doorway, Facts } from "../ui/layout";
import { useLoad } from "../ui/loading";
import { Callout } from "../ui/notices";
import { When } from "../ui/When";

const lookUp = (user_code: string) => api("POST /api/device/lookup", { body: { user_code } });

export function Device({ me }: { me: Me }) {
  const code = address.use().searchParams.get("code");
  const linked = useLoad(async () => (code ? lookUp(code) : null), [code]);
  const [typed, setTyped] = useState<WaitingDevice>();
  const waiting = typed ?? linked.value;
  if (waiting) return <Decision me={me} waiting={waiting} />;
  if (waiting === undefined && !linked.problem) return null;
  return (
    <Doorway title="Sign in a device" about="Enter the code that your editor or terminal shows.">
      {linked.problem && <Callout tone="warning">{linked.problem}</Callout>}
      <Form verb="Continue" does={async (entries) => setTyped(await lookUp(entries.text("code")))}>
        <Field label="Code" name="code" class="mono" placeholder="XXXX-XXXX" />
      </Form>
    </Doorway>
  );
}

function Decision({ me, waiting }: { me: Me; waiting: WaitingDevice }) {
  const [approved, setApproved] = useState<boolean>();
  const { user_code, device, address, is_same_address, requested_at } = waiting;

  async function decide(approve: boolean) {
    await api("POST /api/device/decision", { body: { user_code, approve } });
    setApproved(approve);
  }

  if (approved !== undefined) {
    return (
      <Doorway
        key="decided"
        title={approved ? "Device signed in" : "Device declined"}
        about={approved ? "Go back to your editor or terminal." : "It was given no access."}
      >
        <p class="aside">
          <a href="/account">See your devices</a>
        </p>
      </Doorway>
    );
  }
  return (
    <Doorway title="Sign in this device?" about={`It will be able to act as ${me.email}.`}>
      <p class="user-code">{user_code}</p>
      <Facts of={{ "Calls itself": device, Address: address, Asked: <When at={requested_at} /> }} />
      <Callout tone={is_same_address ? undefined : "warning"}>
        {!is_same_address && "It asked from another address than this browser's. "}
        Approve only if you began this yourself, and the device shows the same code.
      </Callout>
      <Form
        verb="Approve"
        does={() => decide(true)}
        others={<Button does={() => decide(false)}>Decline</Button>}
      />
    </Doorway>
  );
}
