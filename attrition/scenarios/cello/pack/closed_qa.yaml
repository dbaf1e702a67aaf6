# Model-written for Attrition. The people, firms and figures are invented.
language: en
samples:
  - id: qa-ferry-notice
    instruction: |
      Use only the notice below. I am bringing a bicycle on a Sunday in November. When is the first boat that I can take,
      and from which pier? Answer in one sentence that starts with "Answer:", and write the time as the notice does.

      {input}
    input: |
      SKERRY FERRIES | Home | Timetables | Fares | Accept cookies?
      Summer (April to September): daily from Town Pier at 07:10, 09:40 and 15:20.
      Winter (October to March): Monday to Saturday from Town Pier at 08:15 and 14:30. On winter Sundays Town Pier is
      closed, and boats leave from Mill Pier at 09:05, 11:50 and 16:00.
      The first boat of each day is a small launch for foot passengers, and cannot carry bicycles or prams.
      Dogs travel free. Follow us for weather updates! Page last changed on Tuesday.
    format: {keywords: ["Answer:"]}
    key_points: ["11:50", Mill Pier]
    count: {sentences: 1}

  - id: qa-not-in-the-text
    instruction: |
      Answer both questions from the passage alone, on two lines that start with "A1:" and "A2:". Where the passage does
      not give the answer, write NOT STATED. Use at most 20 words in all.
      Q1: Who designed the second bridge?
      Q2: How much did the second bridge cost?

      Passage: {input}
    input: |
      The first bridge at Corran Ford, a timber span by Elias Thorne, cost 900 pounds and was swept away in the flood of
      1868. For eleven years the town made do with a rope ferry. The council then turned down a cheaper plan by Thorne's
      son, and chose an iron arch drawn by Hester Vane, which opened in 1881 and still carries the road. Tolls were
      collected until 1920, and the toll house is now a tea room.
    format: {keywords: ["A1:", "A2:"]}
    phrases: [NOT STATED]
    key_points: [Hester Vane]
    count: {max_words: 20}

  - id: qa-follow-up
    history:
      - user: |
          Here is our travel policy. Answer my questions from it, and always end with the clause that you used, in the
          form [clause N].
          Clause 1: Trains are booked in standard class. Clause 2: Hotels may cost up to 130 a night, or 190 in capital
          cities. Clause 3: Claims above 500 need the approval of the Finance Director; smaller ones go to your line
          manager. Clause 4: Claims are due within 30 days.
          What may I spend on a hotel in Paris?
        assistant: Paris is a capital city, so up to 190 a night. [clause 2]
    instruction: I stayed four nights at exactly that rate. What is the total, in digits, and who has to approve it? Use the title as the policy writes it.
    format: {keywords: ["[clause"]}
    phrases: ["[clause 3]"]
    key_points: ["760", Finance Director]
