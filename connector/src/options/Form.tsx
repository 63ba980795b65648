import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface Props {
  action: string;
  onSubmit: (field: (name: string) => string) => Promise<unknown>;
  children?: ComponentChildren;
}

export function Form({ action, onSubmit, children }: Props) {
  const [problem, setProblem] = useState("");
  const [working, setWorking] = useState(false);

  async function submit(form: HTMLFormElement) {
    const fields = new FormData(form);
    setProblem("");
    setWorking(true);
    try {
      await onSubmit((name) => fields.get(name) as string);
    } catch (error) {
      setProblem((error as Error).message);
    }
    setWorking(false);
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        void submit(event.currentTarget);
      }}
    >
      {children}
      <button disabled={working}>{action}</button>
      {problem && <p role="alert">{problem}</p>}
    </form>
  );
}

export function Terms() {
  return (
    <>
      <p>
        The connector will type and read in this site as you. The site's terms must allow
        automation: many do not, and may close an account for it. The browser will ask you for
        access to this one site.
      </p>
      <label class="check">
        <input type="checkbox" required /> This site's terms allow automation
      </label>
    </>
  );
}
