// Forms with an asynchronous action that can fail, and their fields.
import type { ComponentChildren, InputHTMLAttributes, JSX, TargetedSubmitEvent } from "preact";
import { useState } from "preact/hooks";
import { getErrorMessage } from "../core/messages";
import { capitalize } from "./format";

interface AsyncTask {
  isBusy: boolean;
  error: JSX.Element | null;
  runTask(task: () => Promise<unknown>): void;
}

/** Tracks an asynchronous task: whether it is running, and an element that shows its error. */
export function useAsyncTask(): AsyncTask {
  const [isBusy, setBusy] = useState(false);
  const [message, setMessage] = useState("");
  return {
    isBusy,
    error: message ? (
      <p class="error" role="alert">
        {capitalize(message)}
      </p>
    ) : null,
    runTask(task) {
      setBusy(true);
      setMessage("");
      task()
        .catch((error: unknown) => setMessage(getErrorMessage(error)))
        .finally(() => setBusy(false));
    },
  };
}

interface FormProps {
  submitLabel: string;
  class?: string;
  isSecondary?: boolean;
  onSubmit(fields: Record<string, string>, data: FormData): Promise<unknown>;
  children: ComponentChildren;
}

export function Form(props: FormProps): JSX.Element {
  const { isBusy, error, runTask } = useAsyncTask();
  const handleSubmit = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    runTask(async () => props.onSubmit(Object.fromEntries(data) as Record<string, string>, data));
  };
  return (
    <form class={props.class ?? "stack"} onSubmit={handleSubmit}>
      {props.children}
      <button class={props.isSecondary ? "" : "primary"} disabled={isBusy}>
        {props.submitLabel}
      </button>
      {error}
    </form>
  );
}

type FieldProps = { label: string } & InputHTMLAttributes<HTMLInputElement>;
type FixedTypeProps = Omit<FieldProps, "type" | "role" | "list">;

export function Field({ label, ...input }: FieldProps): JSX.Element {
  return (
    <label class="field">
      <span>{label}</span>
      <input autocomplete="off" {...input} />
    </label>
  );
}

export function AmountField(props: FixedTypeProps): JSX.Element {
  return <Field type="number" inputMode="numeric" min={0} {...props} />;
}

export function Toggle({ label, ...input }: FixedTypeProps): JSX.Element {
  return (
    <label class="toggle">
      <input type="checkbox" {...input} />
      {label}
    </label>
  );
}
