// The list of sessions and its filters. The filters live in the address, so a filtered list can be shared.

const PAGE = 50;
const LONGEST_STRIP = 40;
const SEARCH_BATCH = 25;
const filters = byId("filters");
const list = { rows, shown: PAGE, address: "#view=sessions", search: 0, links: new Map() };

const firstFailure = (row) => row.outcomes.indexOf("f") + 1 || Infinity;
const ORDERS = {
  failures: (a, b) => b.failed - a.failed,
  earliest: (a, b) => firstFailure(a) - firstFailure(b) || 0,
  longest: (a, b) => b.outcomes.length - a.outcomes.length,
  shortest: (a, b) => a.outcomes.length - b.outcomes.length,
};

/** The first turn that failed here and passed in a run that was sent the same messages. */
function lostTurn(row) {
  const twins = row.run.paired.map((name) => runs.get(name).byNumber.get(row.number)?.outcomes ?? "");
  return [...row.outcomes].findIndex((letter, at) => letter === "f" && twins.some((twin) => twin[at] === "p")) + 1;
}

/** False if the filters leave the session out; otherwise the turn to open it at, or 0 for its start. */
function matchingTurn(row, { only, show, end, group, cause }) {
  if ((only && row.run.name !== only) || (end && row.end !== end)) return false;
  if (show === "failed" && !row.failed) return false;
  if (show === "clean" && (row.failed || !row.complete)) return false;
  if (show === "incomplete" && row.complete) return false;
  if (show === "lost" && !lostTurn(row)) return false;
  if (!group && !cause) return show === "lost" ? lostTurn(row) : 0;
  const failure = row.failures.find(([, its, why]) => (!group || its === group) && (!cause || why === cause));
  return failure ? failure[0] : false;
}

async function searchable(row) {
  if (!row.texts) {
    const { history, turns, data } = JSON.parse(await unpack(row));
    const said = (messages) => messages.flatMap((m) => [m.content, ...m.calls.flatMap((c) => [c.name, c.arguments])]);
    const ofTurn = (turn) => [turn.title, ...said(turn.messages), ...turn.checks.map((check) => check.evidence)];
    const opening = [row.title, data.persona?.persona, ...said(history)];
    row.texts = [opening, ...turns.map(ofTurn)].map((parts) => parts.join("\n").toLowerCase());
  }
  return row.texts;
}

async function showSessions(wanted) {
  for (const field of filters.elements) {
    const value = wanted[field.name] ?? "";
    if (field.name && field.value !== value) field.value = value;
  }
  const search = ++list.search;
  const links = new Map(rows.map((row) => [row, matchingTurn(row, wanted)]).filter(([, turn]) => turn !== false));
  const words = (wanted.text ?? "").trim().toLowerCase();
  const candidates = words ? [...links.keys()] : [];
  for (let from = 0; from < candidates.length; from += SEARCH_BATCH) {
    byId("found").textContent = `Searching: ${from} of ${candidates.length}`;
    const batch = candidates.slice(from, from + SEARCH_BATCH);
    // A session that cannot be read matches nothing.
    await Promise.all(batch.map((row) => searchable(row).catch(() => (row.texts = [""]))));
    if (search !== list.search) return;
    for (const row of batch) {
      const turn = row.texts.findIndex((text, at) => at && text.includes(words));
      if (turn > 0 || row.texts[0].includes(words)) links.set(row, Math.max(turn, 0));
      else links.delete(row);
    }
  }
  const order = Object.hasOwn(ORDERS, wanted.sort) ? ORDERS[wanted.sort] : () => 0;
  const now = address({ ...wanted, view: "sessions" });
  Object.assign(list, { links, shown: now === list.address ? list.shown : PAGE, address: now });
  list.rows = [...links.keys()].sort((a, b) => order(a, b) || a.number - b.number);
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
  const groups = [...new Set(row.failures.map(([, group]) => groupName(group)))];
  const link = el(
    "a",
    { id: `row-${row.id}`, href: addressOf(row, list.links.get(row) || null) },
    `Session ${row.number}`,
  );
  return el(
    "tr",
    {},
    el("th", { scope: "row" }, link, runs.size > 1 && el("span.soft.line", {}, el("bdi", {}, row.run.name))),
    el("td.turns", {}, strip(row), el("span.soft.line.title", {}, el("bdi", {}, row.title))),
    el("td.number.tally", {}, row.outcomes && `${passed} of ${passed + row.failed}`),
    el("td.broke", {}, groups.join(", ")),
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
