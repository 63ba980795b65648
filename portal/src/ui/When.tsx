const BRIEF = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export function When(props: { at: string | null; never?: string; day?: boolean }) {
  if (props.at === null) return <span class="quiet">{props.never ?? "Never"}</span>;
  const date = new Date(props.at);
  return (
    <time dateTime={props.at} title={date.toString()}>
      {(props.day ? DAY : BRIEF).format(date)}
    </time>
  );
}
