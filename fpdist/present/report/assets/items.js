// The items, and which of them a reader means by what they type.

const label = (item) => DATA.labels[item];
const levelOf = (item) => DATA.levels[DATA.itemLevels[item]];

/** For comparing: without letter case or accents. Upper case makes one of ß and ss, σ and ς. */
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toUpperCase();
const wordsOf = (text) => folded(text).replace(/['’]/g, "").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

function spelling(text) {
  const words = wordsOf(text);
  return {
    exact: text.replace(/[\r\n]/g, ""), // as a text field holds it
    folded: folded(text).trim(),
    words,
    numbers: folded(text).match(/\d+/g) ?? [],
    joined: words.join(""),
    sorted: [...words].sort().join(" "),
  };
}

/** One word with a digit in it. Codes that differ in any way belong to different products. */
const isCode = (text) => /\d/.test(text) && /^[\p{L}\p{N}_./-]+$/u.test(text.trim());

/** Whether `fits` holds for some run of the words, written without spaces. */
const someRun = (words, fits) =>
  words.some((_, first) => {
    let run = "";
    return words.slice(first).some((word) => fits((run += word)));
  });

const byWords = (fits) => (typed, { words, joined }) =>
  typed.words.length > 0 &&
  (typed.words.every((part) => words.some((word) => fits(word, part))) ||
    (joined.includes(typed.joined) && someRun(words, (run) => fits(run, typed.joined))));

/** The ways in which typed text can fit a spelling, from the closest. */
const FITS = [
  (typed, name) => typed.exact === name.exact,
  (typed, name) => typed.folded === name.folded,
  (typed, name) => typed.joined && (typed.sorted === name.sorted || typed.joined === name.joined),
  byWords((word, part) => word === part),
  byWords((word, part) => word.startsWith(part)),
  (typed, name) => typed.folded && name.folded.includes(typed.folded),
];
const [ALL_OF_IT, WHOLE_WORDS, ANY_PART] = [2, 3, 5]; // places in FITS

/** Each item's label and code, and both as one text, each with the loosest fit for a typed number. */
const SPELLINGS = DATA.labels.map((name, item) => {
  const code = DATA.items[item];
  const alone = (text) => ({ ...spelling(text), loosest: isCode(text) ? ALL_OF_IT : ANY_PART });
  if (name === code) return [alone(name)];
  return [
    { ...spelling(name), loosest: ANY_PART },
    alone(code),
    { ...spelling(`${name} ${code}`), loosest: WHOLE_WORDS, needsSeveralWords: true },
  ];
});

/** The items that fit the text: a list for each of `FITS`. */
function itemsByFit(text) {
  const [typed, found] = [spelling(text), FITS.map(() => [])];
  const severalWords = /\S\s+\S/.test(text);
  // Part of a number is another number: 52318 does not fit 6552318.
  const hasTheNumbers = (name) => typed.numbers.every((number) => name.numbers.includes(number));
  const fitsAt = (place) => (name) =>
    (place <= name.loosest || !typed.numbers.length) &&
    (severalWords || !name.needsSeveralWords) &&
    FITS[place](typed, name) &&
    hasTheNumbers(name);
  SPELLINGS.forEach((names, item) => {
    found[FITS.findIndex((_, place) => names.some(fitsAt(place)))]?.push(item);
  });
  return found;
}

const itemsFitting = (text) => itemsByFit(text).flat();
const SEPARATORS = [",", /(?:^|\s)(?:and|&|\+)(?:\s|$)/i];

/** The text, cut at each comma and each "and" that is not within an item's name. */
function parts(text) {
  const inName = (part) => SPELLINGS.some(([name]) => name.folded.includes(folded(part).trim()));
  const cut = (pieces, at) => pieces.flatMap((piece) => (inName(piece) ? piece : piece.split(at)));
  return SEPARATORS.reduce(cut, [text]);
}

/** The text as phrases, each the longest run of words that one item fits. */
function phrasesIn(text) {
  const phrases = [];
  for (const part of parts(text)) {
    const words = part.split(/\s+/).filter(Boolean);
    while (words.length) {
      let length = 1;
      while (length < words.length && itemsFitting(words.slice(0, length + 1).join(" ")).length) length++;
      phrases.push(words.splice(0, length).join(" "));
    }
  }
  return phrases;
}

/** What a search means: for each phrase, all the items that fit it, however loosely. */
const searchMeant = (text) => phrasesIn(text).map((phrase) => ({ text: phrase, items: itemsFitting(phrase) }));

/**
 * What an item box means: one item or, if none fits all of the text, one for each phrase.
 *
 * Each has the `items` that fit best, the `others` that fit less well, and the box's text as it
 * would be `withChoice` of one of those.
 */
function boxMeant(text) {
  const phrases = itemsFitting(text).length ? [text] : phrasesIn(text);
  return phrases.map((phrase, place) => {
    const [items = [], ...others] = itemsByFit(phrase).filter((list) => list.length);
    const withChoice = (item) => phrases.map((each, at) => (at === place ? label(item) : each)).join(", ");
    return { text: phrase, items, others: others.flat(), withChoice };
  });
}
