import { TabbedPage } from "../tabbedPage";
import type { Section, Services } from "./section";
import { account } from "./sections/account";
import { configuration } from "./sections/configuration";
import { connectors } from "./sections/connectors";
import { general } from "./sections/general";
import { mcp } from "./sections/mcp";
import { models } from "./sections/models";
import { permissions } from "./sections/permissions";
import { personalization } from "./sections/personalization";
import { privacy } from "./sections/privacy";
import { usage } from "./sections/usage";
import { workflows } from "./sections/workflows";

const SECTIONS = {
  general: ["General", general],
  account: ["Account", account],
  models: ["Models and keys", models],
  connectors: ["Connectors", connectors],
  configuration: ["Configuration", configuration],
  personalization: ["Personalization", personalization],
  permissions: ["Permissions", permissions],
  mcp: ["MCP servers", mcp],
  workflows: ["Workflows", workflows],
  usage: ["Usage", usage],
  privacy: ["Privacy", privacy],
} satisfies Record<string, [string, Section]>;
type Name = keyof typeof SECTIONS;

const KIND = {
  viewType: "handrail.settings",
  title: "Handrail Settings",
  sections: SECTIONS,
  isWide: false,
  keepsHiddenContent: true, // unsaved instructions may be stored nowhere else
};

export class SettingsPage extends TabbedPage<Name> {
  constructor(
    private readonly services: Services,
    onChange: () => void,
  ) {
    super(services.context.extensionUri, KIND, "general", onChange);
  }

  protected blocks() {
    return SECTIONS[this.shown][1](this.services);
  }
}
