import { Field } from "../ui/forms";

const SHORTEST_PASSWORD = 12;

export function EmailField() {
  return <Field label="Email" name="email" type="email" autocomplete="username" />;
}

export function NameField({ initial }: { initial?: string }) {
  return <Field label="Your name" name="name" autocomplete="name" initial={initial} />;
}

export function PasswordField({ label = "Password", name = "password" }) {
  return <Field label={label} name={name} type="password" autocomplete="current-password" />;
}

export function NewPasswordField({ label = "Password" }) {
  return (
    <Field
      label={label}
      name="password"
      type="password"
      autocomplete="new-password"
      minLength={SHORTEST_PASSWORD}
      hint={`At least ${SHORTEST_PASSWORD} characters.`}
    />
  );
}

export function OrganizationField() {
  return (
    <Field
      label="Organization"
      name="organization"
      autocomplete="organization"
      hint="Your team or company. You can rename it later."
    />
  );
}
