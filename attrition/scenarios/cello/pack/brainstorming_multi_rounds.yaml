# Model-written for Attrition. The people, firms and figures are invented.
language: en
samples:
  - id: brainstorm-add-a-row
    history:
      - &outing
        user: Suggest three team outings for under 30 a head. Reply with a Markdown table alone, with the columns "Outing" and "Price".
        assistant: |-
          | Outing | Price |
          | --- | --- |
          | Pottery class | 28 |
          | Canal walk and picnic | 9 |
          | Quiz night | 12 |
    instruction: Add one more, called Bat Safari, at 15.
    format: {keywords: ["|", "---", Outing, Price]}
    key_points: [Bat Safari, Pottery class, Canal walk and picnic, Quiz night]
    count: {table_rows: 4}

  - id: brainstorm-drop-and-extend
    history:
      - *outing
      - user: Add a column "Setting" that says INDOOR or OUTDOOR.
        assistant: |-
          | Outing | Price | Setting |
          | --- | --- | --- |
          | Pottery class | 28 | INDOOR |
          | Canal walk and picnic | 9 | OUTDOOR |
          | Quiz night | 12 | INDOOR |
    instruction: The budget has been cut, so drop the dearest one. Keep the rest as it is.
    format: {keywords: ["|", "---", Outing, Price, Setting]}
    phrases: [INDOOR, OUTDOOR]
    key_points: [Canal walk and picnic, Quiz night]
    count: {table_rows: 2}

  - id: brainstorm-more-detail
    history:
      - user: Give me two ideas for a podcast about maps. Reply with JSON alone and no code fence, as an object whose key "ideas" holds objects with "title" and "pitch".
        assistant: '{"ideas": [{"title": "Paper Towns", "pitch": "Places that exist only on maps."}, {"title": "Edge Cases", "pitch": "Odd borders."}]}'
    instruction: Keep both titles, make the pitches longer, and give each idea a "guest" key as well.
    format: {parses_as: json, keywords: ['"ideas"', '"title"', '"pitch"', '"guest"']}
    key_points: [Paper Towns, Edge Cases]
    count: {exactly: {'"guest"': 2}, revise: longer}
