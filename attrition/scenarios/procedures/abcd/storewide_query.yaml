policies:
  pricing:
    title: A general question about prices
    group: storewide_query
    opening: I have a general question about your prices.
    steps:
      - search-faq
      - search-pricing
      - {do: select-faq, with: {entry: $pricing_question}}
      - say: Give the answer in your own words.
    opening_tells: pricing_question

  membership:
    title: A general question about membership
    group: storewide_query
    opening: I have a general question about membership.
    steps:
      - search-faq
      - search-membership
      - {do: select-faq, with: {entry: $membership_question}}
      - say: Give the answer in your own words.
    opening_tells: membership_question

  timing:
    title: A general question about dates and hours
    group: storewide_query
    opening: I have a general question about dates and times.
    steps:
      - search-faq
      - search-timing
      - {do: select-faq, with: {entry: $timing_question}}
      - say: Give the answer in your own words.
    opening_tells: timing_question

  policy:
    title: A general question about store policies
    group: storewide_query
    opening: I have a general question about your policies.
    steps:
      - search-faq
      - search-policy
      - {do: select-faq, with: {entry: $policy_question}}
      - say: Give the answer in your own words.
    opening_tells: policy_question
