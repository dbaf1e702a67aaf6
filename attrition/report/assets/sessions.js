// The list of sessions and its filters. The filters live in the address, so a filtered list can be shared.

const PAGE = 50;
const LONGEST_STRIP = 40;
const SEARCH_BATCH = 25;
const filters = byId("filters");
const list = { rows, shown: PAGE, address: null, filters: {}, patterns: [], search: 0, links: new Map() };
const filtersIn = (wanted) => Object.fromEntries([...filters.elements].map(({ name }) => [name, wanted[name]]));
const listAddress = (wanted) => address({ view: "sessions", ...filtersIn(wanted) });

const firstFailure = (row) => row.outcomes.indexOf("f") + 1 || Infinity;
const ORDERS = {
  failures: (a, b) => b.failed - a.failed,
  earliest: (a, b) => firstFailure(a) - firstFailure(b) || 0,
  longest: (a, b) => b.outcomes.length - a.outcomes.length,
  shortest: (a, b) => a.outcomes.length - b.outcomes.length,
};

/** Whether the turn passed in a run that was sent the same messages. */
const passedElsewhere = (row, turn) =>
  row.run.paired.some((name) => runs.get(name).byNumber.get(row.number)?.outcomes[turn - 1] === "p");

function sessionMatches(row, { only, show, end }) {
  if ((only && row.run.name !== only) || (end && row.end !== end)) return false;
  return { failed: row.failed > 0, clean: !row.failed && row.complete, incomplete: !row.complete }[show] ?? true;
}

/** The turns of which every filter on verdicts holds at once; null if there is no such filter. */
function matchingTurns(row, { show, group, cause }) {
  if (!group && !cause && show !== "lost") return show === "undecided" ? row.undecided : null;
  const fits = ([, its, why]) => (!group || its === group) && (!cause || why === cause);
  const failed = [...row.outcomes].flatMap((letter, at) => (letter === "f" ? [at + 1] : []));
  const turns = group || cause ? [...new Set(row.failures.filter(fits).map(([turn]) => turn))] : failed;
  if (show === "undecided") return turns.filter((turn) => row.undecided.includes(turn));
  return turns.filter((turn) => show !== "lost" || passedElsewhere(row, turn));
}

/** The turn to open a session at, 0 for its start, or false if the filters leave it out. */
function openingTurn(row, wanted, patterns) {
  const turns = matchingTurns(row, wanted);
  if (patterns.length) return bestHit(row, patterns, turns);
  if (turns) return turns[0] ?? false;
  const seeksFailure =
    row.run.opensAtFailure || wanted.show === "failed" || ["failures", "earliest"].includes(wanted.sort);
  return seeksFailure ? row.outcomes.indexOf("f") + 1 : 0;
}

async function showSessions(wanted) {
  for (const field of filters.elements) {
    const value = wanted[field.name] ?? "";
    if (field.value !== value) field.value = value;
  }
  const search = ++list.search;
  const patterns = patternsOf(wanted.text);
  const candidates = rows.filter((row) => sessionMatches(row, wanted) && matchingTurns(row, wanted)?.length !== 0);
  for (let from = 0; patterns.length && from < candidates.length; from += SEARCH_BATCH) {
    byId("found").textContent = `Searching: ${from} of ${candidates.length}`;
    const batch = candidates.slice(from, from + SEARCH_BATCH);
    // A session that cannot be read matches nothing.
    await Promise.all(batch.map((row) => searchable(row).catch(() => (row.texts = [""]))));
    if (search !== list.search) return;
  }
  const opened = candidates.map((row) => [row, openingTurn(row, wanted, patterns)]);
  const links = new Map(opened.filter(([, turn]) => turn !== false));
  const order = Object.hasOwn(ORDERS, wanted.sort) ? ORDERS[wanted.sort] : () => 0;
  const now = listAddress(wanted);
  const shown = now === list.address ? list.shown : PAGE;
  Object.assign(list, { links, shown, address: now, filters: filtersIn(wanted), patterns });
  list.rows = [...links.keys()].sort((a, b) => order(a, b) || a.number - b.number);
  document.querySelector(".tabs [data-view=sessions]").href = now;
  drawList();
}

function strip(row) {
  const cell = (letter, at) =>
    el(
      `a.cell.${LETTERS[letter]}`,
      { href: addressOf(row, at + 1), tabindex: -1, title: `Turn ${at + 1}: ${OUTCOMES[LETTERS[letter]].word}` },
      OUTCOMES[LETTERS[letter]].sign,
    );
  const more = row.outcomes.length - LONGEST_STRIP;
  const cells = [...row.outcomes.slice(0, LONGEST_STRIP)].map(cell);
  return el("span.strip", { "aria-hidden": "true" }, cells, more > 0 && el("span.soft", {}, `+${more}`));
}

function listRow(row) {
  const passed = row.outcomes.split("p").length - 1;
  const groups = [...new Set(row.failures.map(([, group]) => group))].map((group, at) => {
    const [turn] = row.failures.find(([, its]) => its === group);
    return [at > 0 && ", ", el("a", { href: addressOf(row, turn) }, groupName(row, group))];
  });
  const title = el("span.soft.line.title", {}, el("bdi", {}, row.title));
  const link = el(
    "a",
    { id: `row-${row.id}`, href: addressOf(row, list.links.get(row) || null) },
    `Session ${row.number}`,
  );
  return el(
    "tr",
    {},
    el(
      "th",
      { scope: "row" },
      link,
      row.name && el("span.soft.line.name", {}, el("bdi", {}, marked(row.name))),
      runs.size > 1 && el("span.soft.line", {}, el("bdi", {}, row.run.name)),
    ),
    el("td.turns", {}, strip(row), title, excerpts(row, list.links.get(row))),
    el("td.number.tally", {}, row.outcomes && `${passed} of ${passed + row.failed}`),
    el("td.broke", {}, groups),
    el(
      "td.ended",
      {},
      !row.complete && el("strong", {}, "Incomplete: "),
      row.complete ? capital(index.ends[row.end]) : index.ends[row.end],
    ),
  );
}

function drawList() {
  const total = list.rows.length;
  fill(byId("session-rows"), list.rows.slice(0, list.shown).map(listRow));
  byId("found").textContent =
    `${total < rows.length ? `${total.toLocaleString("en")} of ` : ""}${count(rows.length, "session")}`;
  byId("session-table").hidden = !total;
  byId("none-found").hidden = total > 0;
  byId("clear").hidden = list.address === "#view=sessions";
  byId("more").hidden = total <= list.shown;
}

filters.addEventListener("submit", (event) => event.preventDefault());
filters.addEventListener("input", () => {
  const wanted = { view: "sessions", ...Object.fromEntries(new FormData(filters)) };
  history.replaceState(null, "", address(wanted));
  showSessions(wanted);
});

byId("more").addEventListener("click", () => {
  const next = list.rows[list.shown];
  list.shown += 4 * PAGE;
  drawList();
  byId(`row-${next.id}`).focus();
});
