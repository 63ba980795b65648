const OUTLINES = {
  add: "M8 3v10M3 8h10",
  back: "M13 8H3M7 4 3 8l4 4",
  check: "m3 8.5 3.2 3.2L13 4.8",
  circle: "M8 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8",
  close: "m4.5 4.5 7 7m0-7-7 7",
  cloud: "M4.5 12.5a2.8 2.8 0 0 1-.3-5.6 3.9 3.9 0 0 1 7.6 0 2.8 2.8 0 0 1-.3 5.6z",
  copy: "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8",
  down: "m4.5 6.5 3.5 3.5 3.5-3.5",
  edit: "m2.5 13.5.7-3L11 2.7 13.3 5l-7.8 7.8zM9.5 4.2l2.3 2.3",
  editor: "M2 3.5h12v9H2zM6.5 6.2 4.7 8l1.8 1.8m3-3.6L11.3 8 9.5 9.8",
  file: "M3.5 2h5.5l3.5 3.5V14h-9zM9 2v3.5h3.5",
  folder: "M2 3.5h4L7.5 5H14v7.5H2z",
  forward: "M3 8h10M9 4l4 4-4 4",
  insert: "M2 8h7.5M6.5 5l3 3-3 3M13 3v10",
  pause: "M5.5 4v8M10.5 4v8",
  pin: "M5.5 2.5h5M6.5 2.5v4L4 9.5h8L9.5 6.5v-4M8 9.5V14",
  rewind: "M3 6.5h6.5a3.25 3.25 0 0 1 0 6.5H6M6 3.5l-3 3 3 3",
  send: "M8 13V3M4 7l4-4 4 4",
  stop: "M4.5 4.5h7v7h-7z",
  text: "M3 4h10M3 8h10M3 12h6",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
};

export type IconName = keyof typeof OUTLINES;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={OUTLINES[name]} />
    </svg>
  );
}

export function IconButton(props: { icon: IconName; label: string; onClick: () => void }) {
  return (
    <button
      class="flat square"
      aria-label={props.label}
      title={props.label}
      onClick={props.onClick}
    >
      <Icon name={props.icon} />
    </button>
  );
}
