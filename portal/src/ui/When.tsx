// Not Intl.DateTimeFormat objects: making the first would delay the start of every page.
const BRIEF = { dateStyle: "medium", timeStyle: "short" } as const;
const DAY = { dateStyle: "medium" } as const;

export function When(props: { at: string | null; never?: string; day?: boolean }) {
  if (props.at === null) return <span class="quiet">{props.never ?? "Never"}</span>;
  const date = new Date(props.at);
  return (
    <time dateTime={props.at} title={date.toString()}>
      {date.toLocaleString(undefined, props.day ? DAY : BRIEF)}
    </time>
  );
}
