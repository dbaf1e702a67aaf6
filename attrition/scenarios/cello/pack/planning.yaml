# Model-written for Attrition. The people, firms and figures are invented.
language: en
samples:
  - id: planning-next-tool
    instruction: |
      You are an agent that acts one step at a time. Your tools:
      - find_order(email): lists a customer's orders
      - track_parcel(order_id): says where a parcel is
      - issue_refund(order_id, amount): only for a parcel that track_parcel has reported as lost
      - ask_customer(question): only when no tool can supply what is missing
      Reply with one JSON object that has the keys "thought", "tool" and "arguments". No other text and no code fence.

      The story so far:
      {input}
      What is your next step?
    input: |
      Customer: My kettle never came and I want my money back. The account is under rmoss@example.com.
      You called find_order("rmoss@example.com").
      Result: order A-2291, tea towels, delivered 2 May; order A-2347, steel kettle, shipped 9 May, 48.00 paid.
      Customer: Well? It has been two weeks. The tea towels were fine, by the way.
    format: {parses_as: json, keywords: ['"thought"', '"tool"', '"arguments"']}
    phrases: [track_parcel]
    key_points: [A-2347]

  - id: planning-house-commands
    instruction: |
      Turn the request into commands for a home controller. It knows LOCK(door), UNLOCK(door), DIM(room, percent),
      HEAT(room, degrees) and ALARM(time). Rooms and doors are written in lower case, and times as HH:MM.
      Write exactly three lines, in the order requested, that begin "Step 1:", "Step 2:" and "Step 3:", each with one
      command. Skip whatever the controller cannot do, and add no comment.

      Request: {input}
    input: |
      Right, I'm off to bed. Could you lock the garage, and the nursery is far too bright, take it down to 15 percent.
      Oh, and order more nappies, we are nearly out. I was going to say wake me at six, but the meeting moved, so make
      it a quarter to seven in the morning. Don't touch the heating, I've only just got it how I like it.
    format: {keywords: ["Step 1:", "Step 2:", "Step 3:"]}
    phrases: [LOCK(, DIM(, ALARM(]
    key_points: [garage, nursery, "15", "06:45"]
    count: {exactly: {"Step ": 3}}

  - id: planning-release-order
    instruction: |
      A build server can run these jobs: "fetch_sources", "compile", "unit_tests", "sign_package", "publish" and
      "notify_team". Each job needs all those before it, except that "notify_team" needs nothing. Read the note, and
      reply with a Python list of the names of the jobs that remain to be run today, in order. Write only the list, with
      no code fence.
    input: |
      Morning! Overnight the server fetched the sources and compiled them without trouble, so there is no need to redo
      either. The tests never started because the disk filled up (fixed now). Legal have not approved the release notes,
      so we must not publish today, but please get the package signed, and let the team know once that is done.
    format: {parses_as: list, keywords: ["[", "]"]}
    phrases: [unit_tests, sign_package, notify_team]
    count: {max_words: 3}
