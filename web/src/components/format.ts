// Formats numbers and lists in English.

const fullFormat = new Intl.NumberFormat("en");
const compactFormat = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });
const listFormat = new Intl.ListFormat("en-GB");

export const formatChips = (amount: number): string => fullFormat.format(amount);

/** Formats `amount` in at most seven characters, which fit on a seat's name plate. */
export const formatShortChips = (amount: number): string =>
  (Math.abs(amount) < 1e6 ? fullFormat : compactFormat).format(amount);

export const formatSignedChips = (amount: number): string =>
  (amount > 0 ? "+" : amount < 0 ? "−" : "") + formatChips(Math.abs(amount));

export const formatList = (items: string[]): string => listFormat.format(items);

export const formatCount = (count: number, noun: string): string =>
  `${formatChips(count)} ${noun}${count === 1 ? "" : "s"}`;

export const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
