// How each kind of node looks, and its form. It does not compile if it lacks what the server has.

import type { Choices } from "../ui/forms";
import type { IconName } from "../ui/Icon";
import type { GraphNode } from "../workflows/graph";

export type NodeType = GraphNode["type"];
export type Value = string | number | boolean | Record<string, string>;
export type Listed = "models" | "agents" | "credentials";

export interface Setting {
  label: string;
  /** For text. One of `Listed` is a choice among what the organization has. */
  control?: "line" | "template" | Listed | Choices;
  /** In a new node. */
  initial: Value;
  hint?: string;
  placeholder?: string;
}

interface Kind<Names extends PropertyKey> {
  title: string;
  about: string;
  icon: IconName;
  /** What the id of a new one begins with. */
  stem: string;
  settings: Record<Names, Setting>;
}

type SettingOf<Type> = Exclude<
  keyof Extract<GraphNode, { type: Type }>,
  "id" | "type" | "name" | "position"
>;

const FORMATS: Choices = [
  ["text", "Text"],
  ["json", "JSON"],
];
const CREDENTIAL: Setting = {
  label: "Credential",
  control: "credentials",
  initial: "",
  hint: "Secret headers, which admins keep on the Workflows page.",
};

const TIME_LIMIT: Setting = { label: "Time limit", initial: 60, hint: "In seconds." };

export const KINDS: { [Type in NodeType]: Kind<SettingOf<Type>> } = {
  webhook_input: {
    title: "Webhook trigger",
    about: "Where a run begins",
    icon: "skill",
    stem: "trigger",
    settings: {
      path: {
        label: "Webhook path",
        control: "line",
        initial: "",
        hint: "Callers can give it instead of the id.",
      },
      mcp_tool: {
        label: "Offer as an MCP tool",
        initial: false,
        hint: "The path is the tool's name.",
      },
    },
  },
  prompt_template: {
    title: "Prompt template",
    about: "Makes text from a template",
    icon: "file",
    stem: "prompt",
    settings: {
      template: { label: "Template", control: "template", initial: "{{ user_prompt }}" },
    },
  },
  llm_call: {
    title: "Model call",
    about: "Asks a model",
    icon: "models",
    stem: "model",
    settings: {
      model: {
        label: "Model",
        control: "models",
        initial: "echo",
        hint: "echo answers with the prompt, to check the wiring at no cost.",
      },
      system: { label: "System prompt", control: "template", initial: "" },
      prompt: { label: "Prompt", control: "template", initial: "{{ input }}" },
    },
  },
  agent_orchestrator: {
    title: "Hosted agent",
    about: "Gives a task to an agent",
    icon: "agent",
    stem: "agent",
    settings: {
      agent: { label: "Agent", control: "agents", initial: "" },
      prompt: { label: "Prompt", control: "template", initial: "{{ input }}" },
      read_only: {
        label: "Read-only",
        initial: false,
        hint: "The agent may only read and search.",
      },
    },
  },
  if_node: {
    title: "Condition",
    about: "Takes one of two branches",
    icon: "branch",
    stem: "condition",
    settings: {
      condition: {
        label: "Condition",
        control: "line",
        initial: "",
        placeholder: 'user_prompt contains "fix"',
        hint: "In Liquid, without braces. The input is passed on along one branch.",
      },
    },
  },
  output_parser: {
    title: "JSON extraction",
    about: "Picks a value from JSON",
    icon: "braces",
    stem: "extract",
    settings: {
      path: {
        label: "Path",
        control: "line",
        initial: "@",
        hint: "In JMESPath, such as items[0].name. @ is all of it.",
      },
      if_missing: {
        label: "If nothing is there",
        control: [
          ["fail", "Fail the run"],
          ["null", "Give null"],
        ],
        initial: "fail",
      },
    },
  },
  http_request: {
    title: "HTTP request",
    about: "Calls a web address",
    icon: "globe",
    stem: "request",
    settings: {
      method: {
        label: "Method",
        control: ["GET", "POST", "PUT", "PATCH", "DELETE"].map((method) => [method, method]),
        initial: "GET",
      },
      url: {
        label: "Address",
        control: "line",
        initial: "",
        placeholder: "https://example.com/api",
      },
      credential: CREDENTIAL,
      headers: {
        label: "Headers",
        initial: {},
        placeholder: "Accept: application/json",
        hint: "One to a line. Every member can read them, so put secrets in a credential.",
      },
      body: { label: "Body", control: "template", initial: "" },
      format: { label: "The body is", control: FORMATS, initial: "json" },
      if_refused: {
        label: "If the status is not 2xx",
        control: [
          ["fail", "Fail the run"],
          ["continue", "Go on"],
        ],
        initial: "fail",
      },
      timeout_seconds: TIME_LIMIT,
    },
  },
  mcp_tool: {
    title: "MCP tool",
    about: "Calls a tool of an MCP server",
    icon: "plug",
    stem: "tool",
    settings: {
      url: {
        label: "Address",
        control: "line",
        initial: "",
        placeholder: "https://example.com/mcp",
      },
      credential: CREDENTIAL,
      tool: { label: "Tool", control: "line", initial: "" },
      arguments: {
        label: "Arguments",
        control: "template",
        initial: "{}",
        hint: 'A JSON object, such as {"query": {{ user_prompt | json }}}.',
      },
      timeout_seconds: TIME_LIMIT,
    },
  },
  output: {
    title: "Output",
    about: "What the caller gets",
    icon: "flag",
    stem: "output",
    settings: {
      template: {
        label: "Template",
        control: "template",
        initial: "",
        hint: "Leave it empty to give the input as it is.",
      },
      format: {
        label: "The template makes",
        control: FORMATS,
        initial: "text",
      },
    },
  },
};

export const BRANCHES = ["true", "false"] as const;

export function settingsOf(type: NodeType): [name: string, setting: Setting][] {
  return Object.entries(KINDS[type].settings);
}

export function takesInput({ type }: GraphNode): boolean {
  return type !== "webhook_input";
}

/** Its ways out. A plain one is null. */
export function branchesOf({ type }: GraphNode): readonly ((typeof BRANCHES)[number] | null)[] {
  return type === "if_node" ? BRANCHES : type === "output" ? [] : [null];
}
