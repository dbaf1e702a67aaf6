# Model-written for Attrition. The people, firms and figures are invented.
language: en
samples:
  - id: brainstorm-library-table
    instruction: |
      Our village library in Ashby has few visitors under thirty. Think of three events that would bring them in. Make
      that four, and one of them has to be called Repair Night. Give me a Markdown table and nothing else, one row for
      each event, with the columns "Event", "Cost" and "Why it works". For the cost write only LOW or HIGH; at least one
      event must be LOW.
    format: {keywords: ["|", "---", Event, Cost, Why it works]}
    phrases: [LOW]
    key_points: [Repair Night]
    count: {table_rows: 4}

  - id: brainstorm-bakery-names
    instruction: |
      Suggest five names for a bakery on a canal boat. Reply in XML with no code fence and no other text: a root <ideas>
      with five <idea> elements, each holding a <name> and a <slogan>. The boat is called Marigold, so work that into at
      least one name, and let one slogan end with the words "fresh at every lock".
    format: {parses_as: xml, keywords: [<ideas>, <name>, <slogan>]}
    phrases: [fresh at every lock]
    key_points: [Marigold]
    count: {exactly: {<idea>: 5}}

  - id: brainstorm-interview-questions
    instruction: |
      I am interviewing a beekeeper, Mrs Adeyemi, for the school paper. Give me six open questions, numbered "1." to "6.",
      and use no other digits. Address her by name in the first one. Ask about varroa (write it in lower case) in one of
      them. Mark the best question by putting "(ask this first)" after it. Stay within 110 words.
    format: {keywords: ["1.", "6.", "?"]}
    phrases: [(ask this first)]
    key_points: [Adeyemi, varroa]
    count: {largest_number: 6, max_words: 110}
