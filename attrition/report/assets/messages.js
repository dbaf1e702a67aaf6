// Messages, with the evidence marked in what was said and in the calls.

const LONG_TEXT = 1400;
const LONG_LINES = 18;
const ROLES = { system: "System", user: "User", assistant: "Assistant", tool: "Tool result" };

/** The text cut wherever evidence or a search's hit starts or ends. Spans count code points, and may overlap. */
function marked(text, evidence = []) {
  const hits = { spans: hitSpans(text, list.patterns) };
  const checks = [...evidence, hits];
  const points = Array.from(text);
  const edges = new Map([
    [0, []],
    [points.length, []],
  ]);
  for (const check of checks) {
    for (const [from, to] of check.spans) {
      const [start, end] = [Math.max(from, 0), Math.min(to, points.length)];
      if (start >= end) continue;
      for (const [at, step] of [
        [start, 1],
        [end, -1],
      ]) {
        if (!edges.has(at)) edges.set(at, []);
        edges.get(at).push([check, step]);
      }
    }
  }
  const cuts = [...edges.keys()].sort((a, b) => a - b);
  const open = new Map(checks.map((check) => [check, 0]));
  return cuts.slice(1).map((end, at) => {
    for (const [check, step] of edges.get(cuts[at])) open.set(check, open.get(check) + step);
    const words = points.slice(cuts[at], end).join("");
    const piece = open.get(hits) > 0 ? el("mark.hit", {}, words) : words;
    const covering = evidence.filter((check) => open.get(check) > 0);
    if (!covering.length) return piece;
    const neededAt = covering.map((check) => check.neededAt).filter(present);
    const look = neededAt.length ? "fact" : covering.some((check) => check.passed === false) ? "against" : "for";
    const title = covering.map((check) => check.hint).join("\n");
    const mark = el(`mark.${look}`, { title, "data-needed-at": neededAt.join(" ") }, piece);
    for (const check of covering) check.marks.push(mark);
    return mark;
  });
}

/** Long text starts folded, unless that could hide evidence of a failure, or a search's hit. */
function textBlock(text, checks) {
  const block = el("div.text", { dir: "auto" }, marked(text, checks));
  const long = text.length > LONG_TEXT || text.split("\n").length > LONG_LINES;
  if (!long) return block;
  const button = el("button.quiet.unfold", {
    type: "button",
    onclick: () => fold(!block.classList.contains("folded")),
  });
  function fold(folded) {
    block.classList.toggle("folded", folded);
    button.setAttribute("aria-expanded", !folded);
    button.textContent = folded ? `Show all ${count(Array.from(text).length, "character")}` : "Show less";
  }
  block.addEventListener("reveal", () => fold(false));
  fold(!block.querySelector("mark.against, mark.hit"));
  return [block, button];
}

function roleOf({ role, calls, answers }) {
  if (answers) return `Result of ${answers}`;
  return calls.length > 1 ? `${ROLES[role]}, ${calls.length} calls at once` : ROLES[role];
}

/** `evidenceIn(part)` is what to mark in the message's words (""), or in a part of a call (".0.name"). */
function messageBlock(message, evidenceIn = () => []) {
  const empty = !message.content && !message.calls.length;
  const callLine = (call, at) =>
    el(
      "p.call",
      {},
      el("span.soft", {}, "Calls "),
      el("b", {}, marked(call.name, evidenceIn(`.${at}.name`))),
      call.arguments && [
        el("span.soft", {}, " with "),
        el("bdi", {}, marked(call.arguments, evidenceIn(`.${at}.arguments`))),
      ],
    );
  return el(
    `div.message.${message.role}`,
    {},
    el("p.role", {}, roleOf(message)),
    message.content && textBlock(message.content, evidenceIn("")),
    empty && el("p.soft", {}, "(empty)"),
    message.calls.map(callLine),
  );
}

function checkTitle(row, { by, key, group }) {
  if (by) return `Expected by ${by}`;
  return key.startsWith("standing:") ? groupName(row, key) : groupName(row, group);
}

function turnMessages(row, turn) {
  for (const check of turn.checks) {
    const title = checkTitle(row, check);
    Object.assign(check, { marks: [], title, hint: `${title}: ${check.evidence}` });
  }
  const evidenceAt = (place) =>
    turn.checks.filter((check) => place in check.places).map((check) => ({ ...check, spans: check.places[place] }));
  const facts = turn.facts.map((fact) => ({ ...fact, marks: [], hint: `Needed at turn ${fact.neededAt}` }));
  const asking = turn.messages.findIndex((message) => message.role === "user");
  return turn.messages.map((message, at) =>
    messageBlock(message, (part) => (at === asking ? facts : evidenceAt(`${at}${part}`))),
  );
}

/** Picks out the user's words that the answer at that turn needs. */
function revealFacts(neededAt) {
  for (const mark of document.querySelectorAll("mark.fact.chosen")) mark.classList.remove("chosen");
  const marks = document.querySelectorAll(`mark[data-needed-at~="${Number(neededAt)}"]`);
  for (const mark of marks) {
    mark.classList.add("chosen");
    mark.dispatchEvent(new Event("reveal", { bubbles: true }));
  }
  marks[0]?.scrollIntoView({ block: "nearest" });
}

function revealEvidence(check, button) {
  const again = button.getAttribute("aria-pressed") === "true";
  for (const mark of document.querySelectorAll("mark.chosen")) mark.classList.remove("chosen");
  for (const other of document.querySelectorAll(".locate[aria-pressed=true]"))
    other.setAttribute("aria-pressed", false);
  if (again) return;
  button.setAttribute("aria-pressed", true);
  for (const mark of check.marks) mark.classList.add("chosen");
  check.marks[0].dispatchEvent(new Event("reveal", { bubbles: true }));
  check.marks[0].scrollIntoView({ block: "nearest" });
}
