import type { ComponentChildren } from "preact";
import { useEffect, useId } from "preact/hooks";
import { address } from "../shell/router";
import { Icon, type IconName } from "./Icon";

interface Headed {
  title: string;
  about?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** A screen reader learns of a new page from its title and from where the focus is. */
export function Title({ text }: { text: string }) {
  useEffect(() => {
    document.title = `${text} · Handrail`;
  }, [text]);
  return (
    <h1 tabIndex={-1} ref={takeIdleFocus}>
      {text}
    </h1>
  );
}

function takeIdleFocus(heading: HTMLElement | null) {
  requestAnimationFrame(() => {
    const active = document.activeElement;
    if (active?.matches("body, main, .sidebar *")) heading?.focus({ preventScroll: true });
  });
}

export function Page({ title, about, actions, children }: Headed) {
  return (
    <div class="page">
      <div class="heading">
        <div class="grow">
          <Title text={title} />
          {about && <p class="quiet">{about}</p>}
        </div>
        {actions}
      </div>
      {children}
    </div>
  );
}

export function Section({ title, about, actions, children }: Headed) {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <div class="heading">
        <div class="grow">
          <h2 id={id}>{title}</h2>
          {about && <p class="quiet">{about}</p>}
        </div>
        {actions && <div class="actions">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export function Brand() {
  return (
    <a class="brand" href="/">
      <span class="mark">
        <Icon name="brand" />
      </span>
      Handrail
    </a>
  );
}

/** A page with one thing to do, outside any organization. */
export function Doorway({ title, about, children }: Headed) {
  return (
    <main class="doorway">
      <Brand />
      <div class="card">
        <div>
          <Title text={title} />
          {about && <p class="quiet">{about}</p>}
        </div>
        {children}
      </div>
    </main>
  );
}

export function Empty(props: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <span class="tile">
        <Icon name={props.icon} />
      </span>
      <strong>{props.title}</strong>
      {props.children && <p class="quiet">{props.children}</p>}
    </div>
  );
}

export function NavLink(props: { to: string; current?: boolean; children: ComponentChildren }) {
  const { pathname } = address.use();
  const current = props.current ?? pathname === props.to;
  return (
    <a href={props.to} aria-current={current ? "page" : undefined}>
      {props.children}
    </a>
  );
}

export function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(of).map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
