# Model-written for Attrition. The people, firms and figures are invented.
language: en
samples:
  - id: writing-outage-notice
    instruction: |
      Write an email to the tenants of Larch House: the water will be off on 14 March from 09:00 to 13:00 while a pump is
      replaced. Begin with a line that starts "Subject:". Keep the date and times as I wrote them. Include the sentence
      "We are sorry for the disruption." and sign it "Building Services". It goes on the noticeboard too, so at most 70
      words.
    format: {keywords: ["Subject:"]}
    phrases: [We are sorry for the disruption., Building Services]
    key_points: [Larch House, 14 March, "09:00", "13:00"]
    count: {max_words: 70}

  - id: writing-product-post
    instruction: |
      Write a social media post for the Trailhead 40 rucksack in exactly three sentences. Mention its weight, 890 grams,
      and use the phrase "room for the long way round". No emoji. The last sentence should contain the hashtags #PackLight
      and #Trailhead and end with a full stop.
    phrases: [room for the long way round, "#PackLight", "#Trailhead"]
    key_points: [Trailhead 40, "890"]
    count: {sentences: 3}

  - id: writing-short-story
    instruction: |
      Write a story of 80 to 140 words for eight-year-olds, about a lighthouse keeper called Ines and a goose called
      Bosun. Put a title on the first line, after "Title:". Somebody must say "the fog has ears", in lower case, in the
      middle of a sentence. Finish with "The End" on a line of its own.
    format: {keywords: ["Title:", The End]}
    phrases: [the fog has ears]
    key_points: [Ines, Bosun]
    count: {min_words: 80, max_words: 140}
