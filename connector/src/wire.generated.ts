// Generated from src/handrail/protocol by scripts/generate-types. Do not edit.

export const SOCKET_PATH = "/connector";

export const PAIRING_PREFIX = "handrail-pair";

export const MAX_MESSAGE_BYTES = 67108864;

export type Obstacle = "bot_check" | "no_permission" | "no_reply" | "page_changed" | "page_error" | "sign_in" | "tab_closed" | "unreachable" | "usage_limit";

export type FromConnector = Hello | Proof | Readiness | Sent | Progress | Done | Failed;

export type FromBroker = Challenge | Welcome | Refused | Probe | Ask | Cancel;

export interface Ask {
  type: "ask";
  turn: string;
  conversation: string;
  after: string | null;
  text: string;
  attachments: Attachment[];
  model: string | null;
  effort: "high" | "low" | "max" | "medium" | "minimal" | "none" | "xhigh" | null;
}

export interface Attachment {
  name: string;
  media_type: string;
  data: string;
}

export interface Cancel {
  type: "cancel";
  turn: string;
}

export interface Challenge {
  type: "challenge";
  nonce: string;
  proof: string;
}

export interface Done {
  type: "done";
  turn: string;
  html: string;
  images: Image[];
  mark: string;
}

export interface Failed {
  type: "failed";
  turn: string;
  reason: "bot_check" | "no_permission" | "no_reply" | "page_changed" | "page_error" | "sign_in" | "tab_closed" | "unreachable" | "usage_limit" | "cancelled" | "lost";
}

export interface Hello {
  type: "hello";
  id: string;
  nonce: string;
}

export interface Image {
  type: "image";
  media_type: string;
  data: string;
}

export interface Probe {
  type: "probe";
}

export interface Progress {
  type: "progress";
  turn: string;
  html: string;
}

export interface Proof {
  type: "proof";
  proof: string;
  version: string;
  site: Site;
}

export interface Readiness {
  type: "readiness";
  obstacle: "bot_check" | "no_permission" | "no_reply" | "page_changed" | "page_error" | "sign_in" | "tab_closed" | "unreachable" | "usage_limit" | null;
}

export interface Refused {
  type: "refused";
  reason: "site" | "unknown" | "unpaired" | "version";
  message: string;
}

export interface Sent {
  type: "sent";
  turn: string;
}

export interface Site {
  id: string;
  title: string;
  origin: string;
  models: string[];
  efforts: ("high" | "low" | "max" | "medium" | "minimal" | "none" | "xhigh")[];
  takes_images: boolean;
  takes_files: boolean;
  max_characters: number | null;
  context_window: number | null;
}

export interface Welcome {
  type: "welcome";
}
