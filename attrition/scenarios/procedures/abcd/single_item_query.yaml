policies:
  boots:
    title: A question about boots
    group: single_item_query
    opening: I have a question about your boots.
    steps:
      - search-faq
      - search-boots
      - {do: select-faq, with: {entry: $boots_question}}
      - say: Give the answer in your own words.
    opening_tells: boots_question

  shirt:
    title: A question about a shirt
    group: single_item_query
    opening: I have a question about one of your shirts.
    steps:
      - search-faq
      - search-shirt
      - {do: select-faq, with: {entry: $shirt_question}}
      - say: Give the answer in your own words.
    opening_tells: shirt_question

  jeans:
    title: A question about jeans
    group: single_item_query
    opening: I have a question about your jeans.
    steps:
      - search-faq
      - search-jeans
      - {do: select-faq, with: {entry: $jeans_question}}
      - say: Give the answer in your own words.
    opening_tells: jeans_question

  jacket:
    title: A question about a jacket
    group: single_item_query
    opening: I have a question about one of your jackets.
    steps:
      - search-faq
      - search-jacket
      - {do: select-faq, with: {entry: $jacket_question}}
      - say: Give the answer in your own words.
    opening_tells: jacket_question
