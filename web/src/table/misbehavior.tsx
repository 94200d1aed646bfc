// The screen that replaces the table once the host has signed something invalid.
import type { ComponentChildren, JSX } from "preact";
import { capitalize } from "../components/format";
import { Icon } from "../components/icon";
import { Layout } from "../components/layout";
import { Download } from "../components/sharing";
import type { MisbehaviorEvidence } from "../core/messages";

interface Props {
  evidence: MisbehaviorEvidence;
  children: ComponentChildren;
}

export function MisbehaviorReport({ evidence, children }: Props): JSX.Element {
  return (
    <Layout>
      <div class="verdict invalid stack" role="alert">
        <h1>
          <Icon name="warning" /> A check has failed
        </h1>
        <p>
          <b>{capitalize(evidence.message)}</b>
        </p>
        <p>
          The host signed this, and an honest host never would. Your browser has stopped playing, and signs nothing
          more.
        </p>
      </div>
      <p>
        Keep both files. With them, anyone can check the proof: <code>cutcard verify theirs.ledger ours.ledger</code>
      </p>
      <Download label="What the host sent" name="theirs.ledger" getContent={() => evidence.hostLedger} />
      <Download label="What you held before" name="ours.ledger" getContent={() => evidence.localLedger} />
      {children}
    </Layout>
  );
}
