# Model-written for Attrition. The people, firms and figures are invented.
language: en
samples:
  - id: writing-make-it-shorter
    history:
      - user: Write a note to my neighbour Mr Halloran, asking him to take in a parcel on Thursday. Start with "Dear Mr Halloran," and sign it "Priya at number 12".
        assistant: |-
          Dear Mr Halloran,

          I hope that you are keeping well and that the roses survived last week's wind. I am expecting a parcel on
          Thursday, but I have to be at work all day, and I wondered whether you would be so kind as to take it in for me.
          I would call round for it in the evening, at whatever time suits you best. Thank you very much indeed.

          Priya at number 12
    instruction: Too wordy. Make it shorter, 35 words at most.
    format: {keywords: ["Dear Mr Halloran,"]}
    phrases: [Priya at number 12]
    key_points: [parcel, Thursday]
    count: {max_words: 35, revise: shorter}

  - id: writing-make-it-longer
    history:
      - user: Describe our guest house, Fernside, in exactly two sentences. Use the phrase "a short stroll from the shore".
        assistant: Fernside is a quiet guest house a short stroll from the shore. Breakfast is included.
    instruction: Make it longer and more vivid, with the same number of sentences, and mention the view of Gull Rock.
    phrases: [a short stroll from the shore]
    key_points: [Fernside, Gull Rock]
    count: {sentences: 2, revise: longer}

  - id: writing-keep-earlier-rules
    history:
      - user: Write a notice for a choir audition on 3 October, in at most 50 words. Its first line starts with "WANTED:".
        assistant: |-
          WANTED: singers!
          Our choir holds auditions on 3 October. Bring a song that you love.
      - user: Say that they are at Tanner Hall, and always finish with "No experience needed."
        assistant: |-
          WANTED: singers!
          Our choir holds auditions at Tanner Hall on 3 October. Bring a song that you love. No experience needed.
    instruction: The hall is double-booked, so it is now 10 October. Also tell people to ask for Maeve.
    format: {keywords: ["WANTED:"]}
    phrases: [No experience needed.]
    key_points: [10 October, Tanner Hall, Maeve]
    count: {max_words: 50}
