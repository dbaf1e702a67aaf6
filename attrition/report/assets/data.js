// The embedded data, and addresses within the page.

// Objects without a prototype, because their keys come from runs.
const bare = (_, value) => (value?.constructor === Object ? Object.setPrototypeOf(value, null) : value);
const index = JSON.parse(byId("index").textContent, bare);
const runs = new Map(index.runs.map((run) => [run.name, run]));
const LETTERS = { p: "passed", f: "failed", s: "unscored", x: "unplayed" };

const rows = index.runs.flatMap((run, position) => {
  run.byNumber = new Map(run.sessions.map((row) => [row.number, row]));
  return run.sessions.map((row) =>
    Object.assign(row, { run, id: `s-${position}-${row.number}`, failed: row.outcomes.split("f").length - 1 }),
  );
});

const pageRead = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));

/** A session's JSON. Sessions come last in the file, so the page works while they are still being read. */
async function unpack(row) {
  if (!byId(row.id)?.nextSibling) await pageRead;
  const binary = atob(byId(row.id).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).text();
}

const address = (parts) => `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => present(value)))}`;
/** A transcript's address keeps the list's filters, so that the way back survives a reload. */
const addressOf = (row, turn, kept = list.filters) =>
  address({ run: row.run.name, session: row.number, turn, ...kept });
const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const groupName = (row, group) => row.run.groups[group] ?? group.replace(/^standing:/, "");
const causeName = (cause) => index.causes[cause] ?? cause;
