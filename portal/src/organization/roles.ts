import type { Org } from "../shell/session";
import type { Choices } from "../ui/forms";

export type Role = Org["role"];

export const ROLE_WORDS: Record<Role, string> = {
  member: "Member",
  admin: "Admin",
  owner: "Owner",
};
export const ROLES_EXPLAINED =
  "Members use the models and agents. Admins manage those, and the members. Owners also manage owners and the plan.";

export function rolesToGive({ role }: Org): Choices {
  return Object.entries(ROLE_WORDS).filter(([given]) => given !== "owner" || role === "owner");
}
