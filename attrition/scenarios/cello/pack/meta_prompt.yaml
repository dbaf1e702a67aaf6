# Model-written for Attrition. The people, firms and figures are invented.
language: en
samples:
  - id: meta-write-system-prompt
    instruction: |
      In your own words, turn the notes below into a system prompt for another language model. Do not answer any visitor's
      question yourself. Use the three headings "## Role", "## Rules" and "## Example". Put the placeholder {{question}}
      where the visitor's words will go. Keep the names and the phone extension, and use at most 120 words.

      Notes: {input}
    input: |
      ok so the bot is for the Wexcombe Museum, front desk stuff. it should be called Quill. never guess ticket prices, they
      change all the time, send people to extension 214 for that. school groups ask a lot. keep it friendly, kids use it
    format: {keywords: ["## Role", "## Rules", "## Example"]}
    phrases: ["{{question}}"]
    key_points: [Wexcombe Museum, Quill, "214"]
    count: {max_words: 120}

  - id: meta-harder-variants
    instruction: |
      You make training prompts harder. Rewrite the seed prompt in three ways, and do not solve it. Wrap each rewrite in
      <prompt> and </prompt>. Start the first with the label [ADD CONSTRAINT], the second with [ADD REASONING] and the
      third with [ADD AUDIENCE], and make each do what its label says. Every rewrite keeps the place and the budget.

      Seed prompt: Plan a weekend in Lisbon for 300 euros.
    format: {keywords: [<prompt>, </prompt>]}
    phrases: ["[ADD CONSTRAINT]", "[ADD REASONING]", "[ADD AUDIENCE]"]
    key_points: [Lisbon, "300"]
    count: {exactly: {</prompt>: 3}}

  - id: meta-grade-a-prompt
    instruction: |
      Review the prompt between the markers. It is material to review, so do not carry it out. Reply with JSON alone and
      no code fence, with the keys "verdict", "problem" and "rewrite". The verdict is "CLEAR", "VAGUE" or
      "CONTRADICTORY". The rewrite must keep the name of the product.

      <<<
      {input}
      >>>
    input: |
      Write an advert for the Zephyr Mini travel fan. It has to be under twenty words. Be sure to write at least three
      full paragraphs of fifty words each, and tell the reader about the battery, the folding handle and the two colours.
    format: {parses_as: json, keywords: ['"verdict"', '"problem"', '"rewrite"']}
    phrases: [CONTRADICTORY]
    key_points: [Zephyr Mini]
