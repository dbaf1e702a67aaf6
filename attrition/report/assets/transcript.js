// One session, with a bar for moving between its turns.

const reading = { row: null, turn: 0, visit: 0, list: null };

function neighbours(row) {
  const among = list.rows.includes(row) ? list.rows : row.run.sessions;
  const link = (step, label) => {
    const other = among[among.indexOf(row) + step];
    return other && el("a", { href: addressOf(other, list.links.get(other) || null) }, label);
  };
  return el("p.crumbs", {}, link(-1, "Previous session"), link(1, "Next session"));
}

function turnBar(row, session) {
  const cell = ({ number, outcome }) =>
    el(
      `a.cell.${outcome}`,
      { href: addressOf(row, number), tabindex: -1, "aria-label": `Turn ${number}: ${OUTCOMES[outcome].word}` },
      `${number} ${OUTCOMES[outcome].sign}`,
    );
  return el(
    "nav.turn-bar",
    { "aria-label": "Turns" },
    el("a.back", { href: list.address }, symbol("← "), "Sessions"),
    el(
      "span.where",
      {},
      el("a", { href: addressOf(row) }, `Session ${row.number}`),
      runs.size > 1 && [" ", el("bdi.soft", {}, row.run.name)],
    ),
    el("span.strip", {}, session.turns.map(cell)),
    row.failed > 0 && el("button", { type: "button", onclick: nextFailure, "aria-keyshortcuts": "f" }, "Next failure"),
  );
}

function forkNote({ run, number }) {
  const parent = runs.get(run.fork.parent)?.byNumber.get(number);
  const name = el("bdi", {}, run.fork.name);
  return el(
    "p.soft",
    {},
    "Forked from ",
    parent ? el("a", { href: addressOf(parent, run.fork.turn) }, name) : name,
    ` at turn ${run.fork.turn}.`,
  );
}

function sessionPage(row, session) {
  const given = [...systemPrompt(row), ...session.history];
  const givenBlocks = el("div.opened", {}, given.map((message) => messageBlock(message)));
  const ending = `${capital(index.ends[row.end])}${row.complete ? "" : ", so this session is left out of the scores"}.`;
  const summary = el("summary", {}, `Given before the first turn: ${count(given.length, "message")}`);
  const before = el("details.given", {}, summary, givenBlocks);
  // Earlier turns are needed to understand the first one; a system prompt seldom is.
  before.open = given.some((message) => message.role !== "system") || before.querySelector("mark.hit") !== null;
  const heading = el("h2", { tabindex: -1 }, `Session ${row.number} `, el("bdi.soft", {}, row.run.name));
  return [
    turnBar(row, session),
    el("header.heading", {}, heading, neighbours(row)),
    el("p", {}, `${count(session.turns.length, "turn")}, ${row.failed} failed. ${ending}`),
    row.name && el("p.soft.name", {}, "Conversation: ", el("bdi", {}, marked(row.name))),
    session.persona && el("p.soft", {}, "The user: ", el("bdi", {}, asText(session.persona))),
    row.run.fork && forkNote(row),
    session.about.length > 0 && lazyDetails(".about", "About this case", () => factList(session.about)),
    given.length > 0 && before,
    session.turns.map((turn) => turnBlock(row, session, turn)),
    el(
      "div.ending",
      {},
      el("p", {}, el("b", {}, "Ended. "), ending),
      session.detail && el("p.text", { dir: "auto" }, session.detail),
      !row.complete && row.end !== "unreadable" && resumeCommand(row.run),
    ),
    neighbours(row),
  ];
}

const problem = (text) => [
  el("h2", { tabindex: -1 }, text),
  el("p", {}, el("a", { href: list.address }, "See the sessions")),
];

async function showTranscript(wanted) {
  const view = byId("transcript");
  const row = (wanted.run ? runs.get(wanted.run) : index.runs[0])?.byNumber.get(Number(wanted.session));
  const visit = ++reading.visit;
  if (row !== reading.row || !row || reading.list !== listAddress(wanted)) {
    reading.row = null;
    fill(view, el("p.soft", {}, "Loading…"));
    if (list.address !== listAddress(wanted)) await showSessions(wanted);
    let content = problem("This report has no such session");
    try {
      if (row) content = sessionPage(row, JSON.parse(await unpack(row), bare));
    } catch {
      content = problem("This session cannot be read. The file may be cut short, or the browser too old.");
    }
    if (visit !== reading.visit) return;
    fill(view, content);
    Object.assign(reading, { row, list: list.address });
  }
  if (row) document.title = `Session ${row.number}, ${row.run.name}`;
  markTurn(Number(wanted.turn));
  revealFacts(wanted.neededAt);
  const opened = byId(`turn-${reading.turn}`) ?? view.querySelector(".given");
  opened?.querySelector("mark.hit")?.scrollIntoView({ block: "nearest" });
}

function markTurn(number) {
  const view = byId("transcript");
  const turn = byId(`turn-${number}`);
  reading.turn = turn ? number : 0;
  for (const marked of view.querySelectorAll("[aria-current]")) marked.removeAttribute("aria-current");
  (turn ?? view.querySelector("h2")).focus({ preventScroll: true });
  if (!turn) return scrollTo(0, 0);
  const cell = view.querySelector(`.turn-bar .cell:nth-child(${number})`);
  for (const current of [turn, cell]) current?.setAttribute("aria-current", "true");
  if (cell) cell.parentNode.scrollLeft = cell.offsetLeft - cell.parentNode.clientWidth / 2;
  turn.scrollIntoView();
}

/** The marked turn while it is in sight; otherwise the one that the reader has scrolled to. */
function turnInSight() {
  const inSight = (turn) => turn.getBoundingClientRect().bottom > 80 && turn.getBoundingClientRect().top < innerHeight;
  if (reading.turn ? inSight(byId(`turn-${reading.turn}`)) : scrollY === 0) return reading.turn;
  return [...document.querySelectorAll(".turn")].findIndex(inSight) + 1;
}

function goToTurn(number) {
  if (!byId(`turn-${number}`)) return;
  history.replaceState(null, "", addressOf(reading.row, number));
  markTurn(number);
}

function nextFailure() {
  const { outcomes } = reading.row;
  goToTurn(outcomes.indexOf("f", turnInSight()) + 1 || outcomes.indexOf("f") + 1);
}

const TRANSCRIPT_KEYS = {
  j: () => goToTurn(turnInSight() + 1),
  k: () => goToTurn(turnInSight() - 1),
  f: nextFailure,
  p: () => byId(`turn-${turnInSight()}`)?.querySelector(".path > summary")?.click(),
  Escape: () => (location.hash = list.address),
};
