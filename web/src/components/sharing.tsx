// Exports data as a downloaded file or through the clipboard.
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { useAsyncTask } from "./form";
import { Icon } from "./icon";

interface DownloadProps {
  label: string;
  name: string;
  getContent(): Blob | string | Promise<Blob | string>;
}

export function Download({ label, name, getContent }: DownloadProps): JSX.Element {
  const { isBusy, error, runTask } = useAsyncTask();
  const saveFile = async (): Promise<void> => {
    const href = URL.createObjectURL(new Blob([await getContent()], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return (
    <>
      <button class="download" disabled={isBusy} onClick={() => runTask(saveFile)}>
        <Icon name="download" />
        {label}
      </button>
      {error}
    </>
  );
}

export function CopyField({ label, text }: { label: string; text: string }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState(false);
  // Browsers disable navigator.clipboard on plain HTTP.
  const copyText = (): void => {
    input.current?.select();
    setCopied(document.execCommand("copy"));
  };
  return (
    <div class="inline">
      <input ref={input} readOnly value={text} aria-label={label} onFocus={(event) => event.currentTarget.select()} />
      <button class="primary" onClick={copyText}>
        {copied ? "Copied" : "Copy"}
      </button>
    </div>
  );
}
