// One turn: the messages, the stack with its verdicts, what changed, and how to play it again.

const CHANGES = { add: ["+", "Added"], modify: ["~", "Changed"], remove: ["−", "Removed"] };
const FLAGS = {
  __proto__: null,
  truncated: "cut off at the token limit",
  refusal: "marked as a refusal by the endpoint",
  no_witness: "may be impossible to pass",
  paraphrased: "reworded by the user model",
  fallback: "template wording",
  aside: "an aside: the topic's rules do not apply",
  typed: "typed message",
  redacted: "a secret was taken out of the reply",
  held_key: "the reply held a key, which is hidden here",
  looping: "kept calling tools",
  trimmed: "the server may have dropped earlier messages",
  cut_by_window: "cut off by the context window",
};

const WITHOUT_VERDICT = {
  unscored: { sign: "?", word: "No verdict" },
  moot: { sign: "–", word: "The rule does not apply" },
};

function changeItem(change) {
  const [sign, word] = CHANGES[change.kind];
  return el(
    "li",
    {},
    el("span.sign", { "aria-hidden": "true" }, sign),
    el(
      "div",
      {},
      el("b", {}, `${word}: `),
      el("bdi", {}, change.text),
      change.was && el("span.soft.line", {}, "Was: ", el("bdi", {}, change.was)),
    ),
  );
}

function origin(row, turn, check) {
  if (check.since === null) return null;
  if (check.since === 0) return "standing rule";
  if (check.since === turn.number) return "this turn";
  const href = addressOf(row, check.since, { ...list.filters, neededAt: check.by && turn.number });
  return el("a", { href }, `${check.by ? "needs" : "since"} turn ${check.since}`);
}

function checkItem(row, turn, check) {
  const outcome = !check.applies ? "moot" : check.passed === null ? "unscored" : check.passed ? "passed" : "failed";
  const { sign, word } = WITHOUT_VERDICT[outcome] ?? OUTCOMES[outcome];
  const isStanding = check.key.startsWith("standing:");
  const locate =
    check.marks.length > 0 &&
    el(
      "button.quiet.locate",
      { type: "button", "aria-pressed": "false", onclick: () => revealEvidence(check, locate) },
      "find in reply",
    );
  const facts = [check.text && !isStanding && check.title, origin(row, turn, check), check.grade, locate].filter(present);
  return el(
    `li.check.${outcome}`,
    {},
    el("span.sign", {}, symbol(sign), spoken(`${word}: `)),
    el(
      "div",
      {},
      isStanding && check.text && el("p.name", {}, el("b", {}, el("bdi", {}, check.title))),
      el("p.rule", { dir: "auto" }, check.text ? capital(check.text) : check.heading),
      check.evidence && el("p.evidence", { dir: "auto" }, check.evidence),
      check.passed === null && el("p.cause.soft", {}, `${word}, so this neither passes nor fails.`),
      check.cause && el("p.cause", {}, el("b", {}, capital(causeName(check.cause))), check.why && `: ${check.why}`),
      facts.length > 0 &&
        el(
          "p.soft.small",
          {},
          facts.map((fact, at) => [at > 0 && " · ", fact]),
        ),
    ),
  );
}

function patienceLeft(row, turn) {
  if (turn.patience === null) return null;
  const full = Math.max(row.run.patience ?? 0, turn.patience);
  const dots =
    full <= 10 && symbol(`${"●".repeat(Math.max(turn.patience, 0))}${"○".repeat(full - Math.max(turn.patience, 0))} `);
  return el("span.patience.soft", {}, dots, `Patience ${turn.patience}`);
}

function elsewhere(row, turn) {
  return row.run.paired.map((name) => {
    const twin = runs.get(name).byNumber.get(row.number);
    const outcome = LETTERS[twin?.outcomes[turn.number - 1]];
    return (
      outcome &&
      el("a.twin", { href: addressOf(twin, turn.number) }, `${OUTCOMES[outcome].word} in `, el("bdi", {}, name))
    );
  });
}

function turnBlock(row, session, turn) {
  const link = addressOf(row, turn.number);
  const talk = el("div.talk", {}, turnMessages(row, turn));
  const kept = row.run.fork && turn.number < row.run.fork.turn && "kept from the parent run";
  const tags = [
    kept,
    row.undecided.includes(turn.number) && "a verdict is missing",
    ...turn.flags.map((flag) => FLAGS[flag] ?? flag),
    ...turn.behaviours.map((name) => `behaviour: ${name}`),
  ];
  const failedFirst = [...turn.checks].sort((a, b) => (b.passed === false) - (a.passed === false) || b.applies - a.applies);
  const checkList = (heading, checks) =>
    checks.length > 0 && [el("h4", {}, heading), el("ul", {}, checks.map((check) => checkItem(row, turn, check)))];
  const [expected, given] = [failedFirst.filter((check) => check.by), failedFirst.filter((check) => !check.by)];
  return el(
    `article.turn.${turn.outcome}`,
    { id: `turn-${turn.number}`, tabindex: -1, "aria-label": `Turn ${turn.number}` },
    el(
      "header",
      {},
      el("h3", {}, el("a", { href: link }, `Turn ${turn.number}`)),
      badge(turn.outcome),
      el("span.topic.soft", {}, turn.title && [turn.move && `${capital(index.moves[turn.move])}: `, el("bdi", {}, turn.title)]),
      patienceLeft(row, turn),
      copyButton("Copy link", () => new URL(link, location.href).href, `Copy the link to turn ${turn.number}`),
    ),
    tags.some(present) &&
      el(
        "p.tags",
        {},
        tags.filter(present).map((tag) => el("span.tag", {}, tag)),
      ),
    el(
      "div.body",
      {},
      talk,
      el(
        "div.stack",
        {},
        turn.changes.length > 0 && [el("h4", {}, "What changed"), el("ul.changed", {}, turn.changes.map(changeItem))],
        checkList("Expected, without being said", expected),
        checkList(given.some((check) => check.text) ? "Rules in force" : "Verdicts", given),
        !turn.checks.length && [el("h4", {}, "Verdicts"), el("p.soft", {}, "Nothing was checked on this turn.")],
        el("p.twins", {}, elsewhere(row, turn)),
      ),
    ),
    el(
      "footer",
      {},
      turn.outcome === "failed" && turnCommands(row, turn),
      session.transitions.length > 0 && pathDetails(session, turn.number),
      turn.notes.length > 0 && lazyDetails("", "Also recorded", () => factList(turn.notes)),
    ),
  );
}
