import type { JSX } from "preact";

const ICON_PATHS = {
  menu: "M4 7h16M4 12h16M4 17h16",
  close: "M6 6l12 12M18 6L6 18",
  chat: "M4 5h16v11H10l-4 4v-4H4z",
  invite: "M9 4a3.5 3.5 0 1 0 0 7a3.5 3.5 0 0 0 0-7M2.5 20c0-4 3-6 6.5-6s6.5 2 6.5 6M19 7v6M16 10h6",
  checked: "M12 3l8 3v6c0 4.5-3.5 7.5-8 9c-4.5-1.5-8-4.5-8-9V6zM8.5 12l2.5 2.5l4.5-5",
  warning: "M12 3l10 18H2zM12 10v5M12 18v.1",
  history: "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18M12 7v5l3 2",
  download: "M12 4v11M7 11l5 5l5-5M5 20h14",
  first: "M6 5v14M18 5l-8 7l8 7",
  back: "M15 5l-8 7l8 7",
  next: "M9 5l8 7l-8 7",
  last: "M18 5v14M6 5l8 7l-8 7",
};

export type IconName = keyof typeof ICON_PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICON_PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: {
  icon: IconName;
  label: string;
  badge?: number;
  class?: string;
  disabled?: boolean;
  onClick(): void;
}): JSX.Element {
  const { icon, label, badge, disabled, onClick } = props;
  return (
    <button
      type="button"
      class={`icon-button ${props.class ?? ""}`}
      aria-label={label}
      title={label}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon name={icon} />
      {badge ? <span class="badge">{Math.min(badge, 99)}</span> : null}
    </button>
  );
}
