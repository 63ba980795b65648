import { api } from "../api/client";
import type { MemoryView } from "../api/generated";
import { Button, EditAndDelete } from "../ui/buttons";
import { ask, confirmRemoval } from "../ui/dialogs";
import { Check, type Entries, TextArea } from "../ui/forms";
import { Empty, Section } from "../ui/layout";
import { Badge } from "../ui/notices";
import { PagedTable, usePaged } from "../ui/paging";
import { When } from "../ui/When";
import type { AgentPlace } from "./AgentPage";

export function Memory({ org, at }: AgentPlace) {
  const notes = usePaged((offset) =>
    api("GET /api/orgs/{org}/agents/{agent}/memories", { ...at, offset }),
  );

  function edit(note?: MemoryView) {
    async function does(entries: Entries) {
      const text = entries.text("text");
      await (note
        ? api("PUT /api/orgs/{org}/agents/{agent}/memories/{memory}", {
            ...at,
            memory: note.id,
            body: { text },
          })
        : api("POST /api/orgs/{org}/agents/{agent}/memories", {
            ...at,
            body: { text, shared: entries.checked("shared") },
          }));
      await notes.reload();
    }
    return ask(
      note ? "Edit the note" : "New note",
      { verb: "Save", does },
      <>
        <TextArea label="Note" name="text" initial={note?.text} />
        {!note && org.isAdmin && (
          <Check
            label="For every member"
            name="shared"
            hint="Otherwise only your own chats know it."
          />
        )}
      </>,
    );
  }

  const remove = ({ id, text }: MemoryView) =>
    confirmRemoval("Delete", "this note", text, () =>
      api("DELETE /api/orgs/{org}/agents/{agent}/memories/{memory}", { ...at, memory: id }).then(
        notes.reload,
      ),
    );

  return (
    <Section
      title="Memory"
      about="What it knows in every chat. Your own notes are private, also from admins."
      actions={
        <Button icon="add" does={() => edit()}>
          New note
        </Button>
      }
    >
      <PagedTable
        of={notes}
        label="Notes"
        keyOf={({ id }) => id}
        columns={{
          Note: ({ text }) => <p class="verbatim">{text}</p>,
          For: ({ shared }) => (
            <Badge tone={shared ? "good" : undefined}>{shared ? "Everyone" : "You"}</Badge>
          ),
          Updated: ({ updated }) => <When at={updated} day />,
        }}
        actions={(note) =>
          (org.isAdmin || !note.shared) && (
            <EditAndDelete
              name={`the note “${note.text.slice(0, 40)}”`}
              edit={() => edit(note)}
              remove={() => remove(note)}
            />
          )
        }
        empty={
          <Empty icon="memory" title="Nothing remembered yet">
            Ask it in a chat to remember something, or write a note.
          </Empty>
        }
      />
    </Section>
  );
}
