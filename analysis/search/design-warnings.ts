/** The scenario's warnings about the designs of a search, set apart by whether they touch the answer. */
import { countBy } from '../../support/collections.ts';
import { counted, wholeNumber } from '../../support/wording.ts';
import type { Outline, Search, TriedDesign } from '../results/outline.ts';

const MOST_SHOWN = 20;

/** There is none while the search has not yet tried the design that stands in for its choice. */
export function chosenDesign({ optimization, points }: Outline, { tried, chosen }: Search): TriedDesign | undefined {
  return tried.find(({ values }) => optimization?.over.every((axis, at) => values[at] === points[chosen].values[axis]));
}

const countsOf = (designs: readonly (TriedDesign | undefined)[]): Map<string, number> =>
  countBy(
    designs.flatMap((design) => [...new Set(design?.warnings)]),
    String,
  );

function capped(notes: readonly string[]): string[] {
  const more = notes.length - MOST_SHOWN;
  return more > 0 ? [...notes.slice(0, MOST_SHOWN), `The run's log has ${counted(more, 'more warning')}.`] : [...notes];
}

export function designWarnings(outline: Outline): { ofChosen: string[]; ofOthers: string[] } {
  const searches = outline.optimization?.searches ?? [];
  const tried = searches.flatMap((search) => search.tried);
  const ofTried = countsOf(tried);
  const ofChosen = countsOf(searches.map((search) => chosenDesign(outline, search)));
  const subject = (message: string, count: number): string => {
    if (ofTried.get(message) === tried.length) return 'every design';
    return searches.length === 1 ? 'the chosen design' : `${wholeNumber(count)} of ${searches.length} chosen designs`;
  };
  return {
    ofChosen: capped([...ofChosen].map(([message, count]) => `For ${subject(message, count)}: ${message}`)),
    ofOthers: capped(
      [...ofTried]
        .filter(([message]) => !ofChosen.has(message))
        .map(([message, count]) => `For ${counted(count, 'design')} tried and not chosen: ${message}`),
    ),
  };
}
