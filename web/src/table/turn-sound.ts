// Synthesizes the sound that announces the player's turn.

let audio: AudioContext | undefined;

// Browsers allow audio only after a user gesture.
for (const eventType of ["pointerup", "keydown"]) {
  addEventListener(eventType, () => void (audio ??= new AudioContext()).resume());
}

export function playTurnSound(): void {
  if (audio?.state !== "running") return;
  for (const [frequency, delay] of [
    [660, 0],
    [880, 0.12],
  ] as const) {
    const start = audio.currentTime + delay;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.001, start + 0.35);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.35);
  }
  navigator.vibrate?.(40);
}
