"""Script, run in Inspect AI's own environment: a solver that sends the same messages. It has no scorer."""

import json
import sys
from pathlib import Path
from urllib.parse import urlsplit


def keep_to(url):
    """Refuse every look-up and connection but the one to the benchmark's server."""
    server = urlsplit(url)

    def guard(event, arguments):
        if event in ("socket.connect", "socket.sendto"):
            allowed = arguments[1][:2] == (server.hostname, server.port)
        elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
            allowed = arguments[0] in (server.hostname, server.hostname.encode())
        else:
            return
        if not allowed:
            raise PermissionError(f"the benchmark allows no {event} to {arguments}")

    sys.addaudithook(guard)


def main(url, script, concurrency, out):
    keep_to(url)
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ChatMessageUser, get_model
    from inspect_ai.solver import solver

    sessions = json.loads(Path(script).read_text())

    @solver
    def conversation():
        async def solve(state, generate):
            state = await generate(state)
            for text in sessions[state.sample_id - 1][1:]:
                state.messages.append(ChatMessageUser(content=text))
                state = await generate(state)
            return state

        return solve

    samples = [Sample(input=session[0], id=number) for number, session in enumerate(sessions, 1)]
    (log,) = eval(
        Task(dataset=samples, solver=conversation()),
        model=get_model("openai-api/loopback/benchmark", base_url=url, api_key="unused"),
        max_connections=int(concurrency),
        max_samples=int(concurrency),
        log_dir=out,
        display="none",
        ctl_server=False,
    )
    if log.status != "success":
        sys.exit(f"Inspect ended with {log.status}: {log.error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
