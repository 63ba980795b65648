import { Output } from "@extension/webview/controls/Code";
import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { SkillView } from "../api/generated";
import { Button, EditAndDelete } from "../ui/buttons";
import { ask, confirmRemoval, inform } from "../ui/dialogs";
import { type Entries, Field, TextArea } from "../ui/forms";
import { Empty, Section } from "../ui/layout";
import { PagedTable, usePaged } from "../ui/paging";
import { Named } from "../ui/Table";
import { When } from "../ui/When";
import type { AgentPlace } from "./AgentPage";

const TEMPLATE = "---\nname: \ndescription: \n---\n\n";

export function Skills({ org, at }: AgentPlace) {
  const skills = usePaged((offset) =>
    api("GET /api/orgs/{org}/agents/{agent}/skills", { ...at, offset }),
  );
  const read = (skill: string) =>
    api("GET /api/orgs/{org}/agents/{agent}/skills/{skill}", { ...at, skill });

  async function edit(skill?: string) {
    const { text, files } = skill ? await read(skill) : { text: TEMPLATE, files: {} };
    async function does(entries: Entries) {
      const body = { text: entries.exact("text"), files: entries.pairs("path", "content") };
      await (skill
        ? api("PUT /api/orgs/{org}/agents/{agent}/skills/{skill}", { ...at, skill, body })
        : api("POST /api/orgs/{org}/agents/{agent}/skills", { ...at, body }));
      await skills.reload();
    }
    await ask(
      skill ? "Edit the skill" : "New skill",
      { verb: "Save", does },
      <>
        <TextArea
          label="SKILL.md"
          name="text"
          code
          rows={12}
          initial={text}
          hint="The description tells the agent when to read the rest."
        />
        <Files initial={files} />
      </>,
    );
  }

  async function show({ id, name }: SkillView) {
    const { text, files } = await read(id);
    const all = Object.entries({ "SKILL.md": text, ...files });
    await inform(
      name,
      all.map(([path, content]) => (
        <div class="field">
          <strong>{path}</strong>
          <Output label={path} text={content} />
        </div>
      )),
    );
  }

  const remove = ({ id, name }: SkillView) =>
    confirmRemoval("Delete", name, "The agent can no longer use this skill.", () =>
      api("DELETE /api/orgs/{org}/agents/{agent}/skills/{skill}", { ...at, skill: id }).then(
        skills.reload,
      ),
    );

  return (
    <Section
      title="Skills"
      about="Procedures that it reads when a task calls for one."
      actions={
        org.isAdmin && (
          <Button icon="add" does={() => edit()}>
            New skill
          </Button>
        )
      }
    >
      <PagedTable
        of={skills}
        label="Skills"
        keyOf={({ id }) => id}
        columns={{
          Skill: ({ name, description }) => <Named name={name}>{description}</Named>,
          Updated: ({ updated }) => <When at={updated} day />,
        }}
        actions={(skill) =>
          org.isAdmin ? (
            <EditAndDelete
              name={skill.name}
              edit={() => edit(skill.id)}
              remove={() => remove(skill)}
            />
          ) : (
            <Button label={`Read ${skill.name}`} does={() => show(skill)}>
              Read
            </Button>
          )
        }
        empty={
          <Empty icon="skill" title="No skills yet">
            A skill is a SKILL.md file, as the local agent uses. An admin adds them.
          </Empty>
        }
      />
    </Section>
  );
}

function Files({ initial }: { initial: Record<string, string> }) {
  const [files, setFiles] = useState(() => Object.entries(initial));
  return (
    <>
      {files.map((file, index) => (
        <div key={file} class="card" role="group" aria-label={`File ${index + 1}`}>
          <Field label="Path" name="path" initial={file[0]} placeholder="references/checklist.md" />
          <TextArea label="Content" name="content" code optional initial={file[1]} />
          <div>
            <Button look="danger" does={() => setFiles(files.filter((other) => other !== file))}>
              Remove file
            </Button>
          </div>
        </div>
      ))}
      <div>
        <Button icon="add" does={() => setFiles([...files, ["", ""]])}>
          Add a file
        </Button>
      </div>
    </>
  );
}
