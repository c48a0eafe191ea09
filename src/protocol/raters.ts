/** Which names are one rater's. */

const LONGEST_NAME = 60;

/** White space, and whatever else leaves no mark, such as a zero-width space or an empty Braille cell. */
const INVISIBLE = /[\s\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}\u2800]/gu;

export interface Named {
  readonly rater: string;
  /** The names that this one has corrected. */
  readonly formerly?: readonly string[];
}

/** One person's votes under two spellings of their name would make a majority. */
export function raterKey(name: string): string {
  // By way of capitals, "ß" meets "SS".
  return name
    .normalize("NFKD")
    .replace(INVISIBLE, "")
    .replace(/[‘’]/g, "'")
    .replace(/\p{Pd}/gu, "-")
    .toUpperCase()
    .toLowerCase();
}

export function listNames({ rater, formerly = [] }: Named): string[] {
  return [rater, ...formerly];
}

export function isSameRater(first: Named, second: Named): boolean {
  const keys = listNames(first).map(raterKey);
  return listNames(second).some((name) => keys.includes(raterKey(name)));
}

/** Undefined for a name that votes can be filed under. */
export function findNameFault(name: string): string | undefined {
  const isValid = raterKey(name) && Array.from(name.normalize()).length <= LONGEST_NAME && !/\p{Cc}/u.test(name);
  return isValid ? undefined : `A rater's name is one line of up to ${LONGEST_NAME} letters.`;
}
