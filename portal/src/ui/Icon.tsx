const OUTLINES = {
  add: "M12 5v14M5 12h14",
  agent: "M5 8h14v11H5zM12 8V4.5M9.5 12.5v2M14.5 12.5v2M2.5 12v3M21.5 12v3",
  alert: "M12 4 2.5 20h19zM12 10v4.5M12 17.2v.1",
  arrange: "M3 9.5h5v5H3zM16 4h5v5h-5zM16 15h5v5h-5zM8 12h4M16 6.5h-4v11h4",
  audit: "M6 3h12v18H6zM9.5 8h5M9.5 12h5M9.5 16h3",
  braces: "M9 4C5 4 8.5 12 4 12c4.5 0 1 8 5 8M15 4c4 0 .5 8 5 8-4.5 0-1 8-5 8",
  branch: "M3 12h6l5-6h7M9 12l5 6h7M18 3l3 3-3 3M18 15l3 3-3 3",
  brand: "M2 12.5h2L19 3h3M6 11.3V21M12 7.5V17M18 3.7V13M2 21h7v-4h6v-4h7",
  chat: "M4 5h16v11H10l-4 4v-4H4z",
  check: "m5 12.5 4.5 4.5L19 7.5",
  chevron: "m14.5 6-6 6 6 6",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 7v5l3 2",
  close: "m6 6 12 12M18 6 6 18",
  copy: "M9 9h11v11H9zM4 15V4h11",
  device: "M5 5h14v10H5zM2.5 19h19",
  down: "M12 5v14M6 13l6 6 6-6",
  download: "M12 4v11M7.5 10.5 12 15l4.5-4.5M4 16v4h16v-4",
  edit: "m4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14.5 6 18 9.5",
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  flag: "M5 21V4h13l-3 4.5 3 4.5H5",
  globe: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18",
  key: "M8 12a4 4 0 1 0 0 8 4 4 0 0 0 0-8M11 13l9-9M16 8l3 3",
  mail: "M3 6h18v13H3zM3 7l9 7 9-7",
  members:
    "M9 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M2.5 20a6.5 5.5 0 0 1 13 0M16 4.5a4 4 0 0 1 0 7M18.5 15.5q3 1.5 3 4.5",
  memory: "M7 3h10v18l-5-4-5 4z",
  menu: "M4 7h16M4 12h16M4 17h16",
  minus: "M5 12h14",
  models: "m12 3 9 5-9 5-9-5zM3 12l9 5 9-5M3 16l9 5 9-5",
  out: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  plan: "M3 6h18v13H3zM3 10.5h18M7 15h3",
  play: "M8 5v14l11-7z",
  plug: "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
  redo: "m15 5 5 5-5 5M20 10H9a5 5 0 0 0 0 10h3",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M15.5 15.5 20 20",
  send: "M12 19V5M6 11l6-6 6 6",
  settings:
    "M4 7h9M19 7h1M4 17h1M11 17h9M16 4.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M8 14.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5",
  skill: "M13 3 5 14h6l-1 7 8-11h-6z",
  stop: "M7 7h10v10H7z",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  undo: "m9 5-5 5 5 5M4 10h11a5 5 0 0 1 0 10h-3",
  upload: "M12 15V4M7.5 8.5 12 4l4.5 4.5M4 16v4h16v-4",
  usage: "M4 20h16M7 16v-5M12 16V5M17 16V8",
  user: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M5 20.5a7 5.5 0 0 1 14 0",
  workflow: "M3 4h7v7H3zM14 13h7v7h-7zM6.5 11v3.5a2 2 0 0 0 2 2H14",
};

export type IconName = keyof typeof OUTLINES;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={OUTLINES[name]} />
    </svg>
  );
}
