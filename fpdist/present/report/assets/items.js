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
    joined: words.join(""),
    sorted: [...words].sort().join(" "),
  };
}

/** Each item's label and code, and both as one text. */
const SPELLINGS = DATA.labels.map((name, item) => {
  const code = DATA.items[item];
  return (name === code ? [name] : [name, code, `${name} ${code}`]).map(spelling);
});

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
const WHOLE_WORDS = 3;

/** The items that fit the text: a list for each of `FITS`. */
function itemsByFit(text) {
  const [typed, found] = [spelling(text), FITS.map(() => [])];
  SPELLINGS.forEach((names, item) => {
    found[FITS.findIndex((fits) => names.some((name) => fits(typed, name)))]?.push(item);
  });
  return found;
}

const closest = (lists) => lists.find((items) => items.length) ?? [];

/** What an item box means: the `items` that fit best, and the `others` that fit less well. */
function itemsMeant(text) {
  const found = itemsByFit(text);
  const items = closest(found);
  return { text, items, others: found.filter((list) => list !== items).flat() };
}

/** What a search means: its phrases, each the longest run of words that one item fits. */
function phrasesMeant(text) {
  const fitting = (words) => {
    const found = itemsByFit(words.join(" "));
    return closest([found.slice(0, WHOLE_WORDS + 1).flat(), ...found.slice(WHOLE_WORDS + 1)]);
  };
  // A comma parts two phrases, unless it is in an item's name.
  const inName = SPELLINGS.some(([name]) => name.folded.includes(folded(text).trim()));
  const phrases = [];
  for (const part of inName ? [text] : text.split(",")) {
    const words = part.split(/\s+/).filter(Boolean);
    while (words.length) {
      let [length, items] = [1, fitting(words.slice(0, 1))];
      for (; length < words.length; length++) {
        const fewer = fitting(words.slice(0, length + 1));
        if (!fewer.length) break;
        items = fewer;
      }
      phrases.push({ text: words.splice(0, length).join(" "), items });
    }
  }
  return phrases;
}
