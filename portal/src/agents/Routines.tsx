import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { RoutineView } from "../api/generated";
import { navigate } from "../shell/router";
import { Button, EditAndDelete } from "../ui/buttons";
import { ask, confirmRemoval } from "../ui/dialogs";
import { Check, type Entries, Field, Select, TextArea } from "../ui/forms";
import { Empty, Section } from "../ui/layout";
import { Badge } from "../ui/notices";
import { PagedTable, usePaged } from "../ui/paging";
import { Named } from "../ui/Table";
import { When } from "../ui/When";
import type { AgentPlace } from "./AgentPage";

const SCHEDULES = new Map([
  ["0 9 * * 1-5", "Weekdays at 9:00"],
  ["0 9 * * *", "Every day at 9:00"],
  ["0 9 * * 1", "Mondays at 9:00"],
  ["0 * * * *", "Every hour"],
]);

export function Routines({ at, path }: AgentPlace) {
  const routines = usePaged((offset) =>
    api("GET /api/orgs/{org}/agents/{agent}/routines", { ...at, offset }),
  );

  function edit(routine?: RoutineView) {
    async function does(entries: Entries) {
      const body = {
        name: entries.text("name"),
        prompt: entries.text("prompt"),
        cron: entries.text("cron") || entries.text("schedule"),
        time_zone: entries.text("time_zone"),
        read_only: entries.checked("read_only"),
        enabled: entries.checked("enabled"),
      };
      await (routine
        ? api("PUT /api/orgs/{org}/agents/{agent}/routines/{routine}", {
            ...at,
            routine: routine.id,
            body,
          })
        : api("POST /api/orgs/{org}/agents/{agent}/routines", { ...at, body }));
      await routines.reload();
    }
    return ask(
      routine ? "Edit the routine" : "New routine",
      { verb: "Save", does },
      <RoutineFields routine={routine} />,
    );
  }

  async function run({ id }: RoutineView) {
    const { chat } = await api("POST /api/orgs/{org}/agents/{agent}/routines/{routine}/run", {
      ...at,
      routine: id,
    });
    navigate(`${path}/chats/${chat}`);
  }

  const remove = ({ id, name }: RoutineView) =>
    confirmRemoval("Delete", name, "It runs no more. The chats of its past runs stay.", () =>
      api("DELETE /api/orgs/{org}/agents/{agent}/routines/{routine}", { ...at, routine: id }).then(
        routines.reload,
      ),
    );

  return (
    <Section
      title="Routines"
      about="A message that is sent on a schedule. Each run is a new chat of yours, and counts towards your budget."
      actions={
        <Button icon="add" does={() => edit()}>
          New routine
        </Button>
      }
    >
      <PagedTable
        of={routines}
        label="Routines"
        keyOf={({ id }) => id}
        columns={{
          Routine: ({ name, cron, time_zone, is_own, problem }) => (
            <Named
              name={
                <>
                  {name} {!is_own && <Badge>Another member's</Badge>}
                </>
              }
            >
              {SCHEDULES.get(cron) ?? <code>{cron}</code>} · {time_zone}
              {problem && <p class="caution">{problem}</p>}
            </Named>
          ),
          "Next run": ({ enabled, next_run }) =>
            enabled ? <When at={next_run} /> : <Badge>Off</Badge>,
          "Last run": ({ last_run, last_chat }) =>
            last_chat ? (
              <a href={`${path}/chats/${last_chat}`}>
                <When at={last_run} />
              </a>
            ) : (
              <When at={last_run} />
            ),
        }}
        actions={(routine) =>
          routine.is_own ? (
            <>
              <Button label={`Run now: ${routine.name}`} does={() => run(routine)}>
                Run now
              </Button>
              <EditAndDelete
                name={routine.name}
                edit={() => edit(routine)}
                remove={() => remove(routine)}
              />
            </>
          ) : (
            <Button icon="trash" label={`Delete ${routine.name}`} does={() => remove(routine)} />
          )
        }
        empty={
          <Empty icon="clock" title="No routines yet">
            Have it write a report every morning, for example.
          </Empty>
        }
      />
    </Section>
  );
}

function RoutineFields({ routine }: { routine?: RoutineView }) {
  const initial = routine && (SCHEDULES.has(routine.cron) ? routine.cron : "other");
  const [schedule, setSchedule] = useState(initial);
  const zone = routine?.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  return (
    <>
      <Field label="Name" name="name" initial={routine?.name} />
      <TextArea label="Message" name="prompt" rows={4} initial={routine?.prompt} />
      <div class="pair">
        <Select
          label="Schedule"
          name="schedule"
          initial={initial}
          changed={setSchedule}
          choices={[...SCHEDULES, ["other", "Other…"]]}
        />
        <Field
          label="Time zone"
          name="time_zone"
          initial={zone}
          suggestions={Intl.supportedValuesOf("timeZone")}
        />
      </div>
      {schedule === "other" && (
        <Field
          label="Cron expression"
          name="cron"
          class="mono"
          initial={routine?.cron}
          hint="Minute, hour, day, month and weekday: “30 7 * * 5” is Fridays at 7:30."
        />
      )}
      <Check
        label="Read-only"
        name="read_only"
        initial={routine?.read_only}
        hint="The agent may only read and search."
      />
      <Check label="Run on schedule" name="enabled" initial={routine?.enabled ?? true} />
    </>
  );
}
