// Commands to copy.

/** `options` are the words that follow the run's folder. */
function commandLine(run, verb, purpose, ...options) {
  const { folder, flags, placeholders } = run.commands;
  const command = ["attrition", verb, folder, ...options, flags, ...placeholders].filter(present).join(" ");
  const words = command.split(" ").map((word, at) => [at > 0 && " ", el("span", {}, word)]);
  const copy = copyButton("Copy", () => command, `Copy the ${verb} command`);
  return el("div.command", {}, el("span.soft", {}, purpose), el("code", {}, words), copy);
}

function placeholderNote({ commands }) {
  const names = [...new Set(commands.placeholders.map((flag) => flag.split(" ")[1]))].join(" and ");
  const advice = `This run was given a Python object. Replace ${names} with where to import it from, as in `;
  return names && el("p.placeholder.soft.small", {}, advice, el("code", {}, "python:my_app:assistant"), ".");
}

function turnCommands({ run, number }, turn) {
  if (!run.commands) return null;
  const place = `--session ${number} --turn ${turn.number}${run.commands.needsModel ? " --model MODEL" : ""}`;
  return [
    commandLine(run, "fork", "Play again from here", place),
    run.commands.canShrink &&
      turn.canShrink &&
      commandLine(run, "shrink", "Find the smallest case", place, `--out case-${number}-${turn.number}.yaml`),
    run.commands.needsModel && el("p.placeholder.soft.small", {}, "Replace MODEL with the assistant to ask again."),
    placeholderNote(run),
  ];
}

function resumeCommand(run) {
  const budget = run.callsNeeded && `--max-calls ${run.callsNeeded}`;
  return run.commands && [commandLine(run, "resume", "Finish the run", budget), placeholderNote(run)];
}

for (const place of document.querySelectorAll("[data-resume]")) {
  fill(place, resumeCommand(index.runs[place.dataset.resume]));
}
