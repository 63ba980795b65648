import { useState } from "preact/hooks";
import { type Adapter, addressOf, SHIPPED } from "../adapter";
import { makeAdapter, pair, removeAdapter, saveAdapter } from "./actions";
import { readAdapter } from "./checks";
import { Form, Terms } from "./Form";

interface Props {
  adapter: Adapter;
  choose: (id: string) => void;
}

export function PairCard({ adapter, all, choose }: Props & { all: Adapter[] }) {
  return (
    <section aria-label="Pair">
      <h2>Pair</h2>
      <Form
        action="Pair"
        onSubmit={(field) => pair(adapter.id, field("address"), field("pairing"))}
      >
        <label>
          Site
          <select value={adapter.id} onChange={(event) => choose(event.currentTarget.value)}>
            {all.map(({ id, title }) => (
              <option key={id} value={id}>
                {title}
              </option>
            ))}
          </select>
        </label>
        <label key={addressOf(adapter)}>
          Address of a new chat
          <input name="address" required defaultValue={addressOf(adapter)} />
        </label>
        <label>
          Pairing value
          <input name="pairing" required autocomplete="off" spellcheck={false} />
        </label>
        <p>
          Get one with "Handrail: Pair Browser Model Connector" in VS Code, or with{" "}
          <code>handrail connector pair</code>.
        </p>
        <Terms />
      </Form>
    </section>
  );
}

export function MakerCard({ choose }: Pick<Props, "choose">) {
  const [made, setMade] = useState("");
  async function make(title: string, address: string) {
    choose(await makeAdapter(title, address));
    setMade(`${title} is now among the sites. Pair it above.`);
  }
  return (
    <section aria-label="Another site">
      <details>
        <summary>Add another site</summary>
        <Form action="Open it and point" onSubmit={(field) => make(field("name"), field("url"))}>
          <p>You will point at its composer, its send button, a reply and a message of yours.</p>
          <label>
            Name
            <input name="name" required maxLength={60} />
          </label>
          <label>
            Address of a new chat
            <input name="url" required placeholder="https://chat.example.com/" />
          </label>
          <Terms />
          {made && <p role="status">{made}</p>}
        </Form>
      </details>
    </section>
  );
}

export function EditorCard({ adapter, choose }: Props) {
  const [note, setNote] = useState("");
  const text = JSON.stringify(adapter, null, 2);
  async function save(edited: string) {
    setNote("");
    const read = readAdapter(edited);
    await saveAdapter(read);
    choose(read.id);
    setNote(`Saved ${read.title}.`);
  }
  return (
    <section aria-label="Adapter file">
      <details>
        <summary>Edit or paste an adapter</summary>
        <Form action="Save" onSubmit={(field) => save(field("adapter"))}>
          <label key={text}>
            Adapter
            <textarea name="adapter" rows={20} spellcheck={false} defaultValue={text} />
          </label>
          {note && <p role="status">{note}</p>}
        </Form>
        {!SHIPPED.includes(adapter) && (
          <Form action="Delete this adapter" onSubmit={() => removeAdapter(adapter.id)} />
        )}
      </details>
    </section>
  );
}
