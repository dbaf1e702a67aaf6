// Searching what was said, the names of the rules that failed, and a logged conversation's id.

const AROUND_A_HIT = 60;

/** A pattern for each word, and for each phrase in double quotes. */
function patternsOf(text = "") {
  const terms = [...text.matchAll(/["“]([^"“”]+)["”]?|([^\s"“”]+)/g)].map((found) => (found[1] ?? found[2]).trim());
  const escaped = (term) => term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  return terms.filter(present).map((term) => new RegExp(escaped(term), "giu"));
}

const systemPrompt = ({ run }) => (run.systemPrompt ? [{ role: "system", content: run.systemPrompt, calls: [] }] : []);

/** What was given before the first turn, and then each turn's text. */
async function searchable(row) {
  if (!row.texts) {
    const { history, turns } = JSON.parse(await unpack(row));
    const called = (calls) => calls.flatMap((call) => [call.name, call.arguments]);
    const said = (messages) => messages.flatMap((message) => [message.content, ...called(message.calls)]);
    const broken = (turn) =>
      turn.checks.filter((check) => check.passed === false && check.key.startsWith("standing:"));
    const named = (check) => `[${checkTitle(row, check)}]`;
    const ofTurns = turns.map((turn) => [...broken(turn).map(named), ...said(turn.messages)]);
    const given = [row.name, ...said([...systemPrompt(row), ...history])];
    row.texts = [given, ...ofTurns].map((parts) => parts.filter(present).join("\n"));
  }
  return row.texts;
}

/**
 * The turn that has the most of the words, 0 for the given messages, or false unless all of the words are there.
 * With `turns`, all must be in one of those turns, or in the messages given before it.
 */
function bestHit(row, patterns, turns) {
  const found = row.texts.map((text) => patterns.map((pattern) => text.search(pattern) >= 0));
  const haveAll = (places) => patterns.every((_, word) => places.some((at) => found[at]?.[word]));
  const places = turns ? turns.filter((turn) => haveAll([0, turn])) : [...found.keys()];
  if (!places.length || !haveAll([0, ...places])) return false;
  const words = (at) => found[at]?.filter(Boolean).length ?? 0;
  // A failed turn is the likelier one to be looked for.
  const failed = (at) => row.outcomes[at - 1] === "f";
  return places.sort((a, b) => words(b) - words(a) || failed(b) - failed(a))[0];
}

/** Where the patterns are found, in code points. */
function hitSpans(text, patterns) {
  return patterns.flatMap((pattern) => {
    let [units, points] = [0, 0];
    const advance = (to) => ((points += Array.from(text.slice(units, to)).length), (units = to), points);
    return [...text.matchAll(pattern)].map((hit) => [advance(hit.index), advance(hit.index + hit[0].length)]);
  });
}

/** The first hit of each word, with the text around it. */
function excerpts(row, turn) {
  const pieces = [];
  for (const pattern of list.patterns) {
    // The row shows the conversation's id already.
    if (row.name.search(pattern) >= 0) continue;
    if (pieces.some(([, shown]) => shown.search(pattern) >= 0)) continue;
    const at = [turn, ...row.texts.keys()].find((place) => row.texts[place]?.search(pattern) >= 0);
    const text = row.texts[at];
    const [hit] = text.matchAll(pattern);
    const [from, to] = [Math.max(hit.index - AROUND_A_HIT, 0), hit.index + hit[0].length + AROUND_A_HIT];
    // A cut may fall inside an emoji.
    const piece = text.slice(from, to).replace(/\p{Surrogate}/gu, "");
    pieces.push([at, `${from ? "…" : ""}${piece}${to < text.length ? "…" : ""}`]);
  }
  const place = (at) => el("span.soft", {}, at ? `Turn ${at}: ` : "Before turn 1: ");
  return pieces.map(([at, piece]) => el("span.line.excerpt", {}, place(at), el("bdi", {}, marked(piece))));
}
