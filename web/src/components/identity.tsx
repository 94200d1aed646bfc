// Shows, exports and imports this browser's identity.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { callWorker } from "../core/client";
import { Field, Form, Toggle } from "./form";
import { Download } from "./sharing";

export function Identity(): JSX.Element {
  const [id, setId] = useState("");
  useEffect(() => void callWorker("getId").then(setId), []);
  const importIdentity = async ({ secret = "" }: Record<string, string>): Promise<void> => {
    await callWorker("importIdentity", secret);
    location.reload();
  };
  return (
    <>
      <p>
        Your seats and chips belong to a key that this browser keeps for <b>{location.host}</b>. At another address, or
        in another browser, you are someone else until you import it there. Move it between hands: a hand can be
        finished only where it was begun.
      </p>
      <p class="muted">
        Public key: <code>{id}</code>
      </p>
      <Download
        label="Export my secret key"
        name={`cutcard-${id.slice(0, 8)}.key`}
        getContent={async () => `${await callWorker("exportIdentity")}\n`}
      />
      <p class="muted">Whoever has that file can play as you.</p>
      <h3>Import</h3>
      <Form submitLabel="Import" isSecondary onSubmit={importIdentity}>
        <Field
          label="The line in an exported file"
          name="secret"
          type="password"
          placeholder="cutcard-secret-…"
          required
        />
        <Toggle label="I have exported the key that this replaces, or don't need it" required />
      </Form>
    </>
  );
}
