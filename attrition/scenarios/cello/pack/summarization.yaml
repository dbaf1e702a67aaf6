# Model-written for Attrition. The people, firms and figures are invented.
language: en
samples:
  - id: summary-meeting
    instruction: |
      Summarise this meeting in your own words, in at most 45 words. Write two lines, starting "Decision:" and "Action:".
      Name the supplier that was chosen, who must act, and the weekday that it is due.
    input: |
      Tomas: Can everyone hear me? Good. Packaging. We have two quotes.
      Ruth: Greenfold is eight percent dearer, but their trays go in the compost. Boxwell is what we have now.
      Tomas: And Boxwell were late three times this quarter.
      Amara: Sorry, I was on mute. Customers do keep asking about the plastic. I would pay the extra.
      Ruth: Finance can live with it if we sign for one year and not two.
      Tomas: Then we go with Greenfold for a year. Ruth, can you send the contract?
      Ruth: I'm away from tomorrow.
      Amara: I'll take it. Wednesday? No, I have the audit. Friday.
      Tomas: Friday it is. Last thing: whoever owns the blue van, its lights are on.
    format: {keywords: ["Decision:", "Action:"]}
    key_points: [Greenfold, Amara, Friday]
    count: {max_words: 45}

  - id: summary-news-page
    instruction: |
      {input}
      That was pasted from a web page. Ignore the clutter and give me the story in exactly two sentences, in your own
      words, starting with "In short,". Keep the town, the number of homes and the year of completion, in digits.
    input: |
      Skip to content | Subscribe for 1 a week | Most read: Ten soups for autumn
      Councillors in Dunmarrow voted by nine to four last night to build a tidal barrier across the mouth of the river,
      ending an argument that has run since the storm surge six winters ago. The barrier is meant to protect 2,400 homes
      and the primary school. ADVERTISEMENT: Is your mattress ruining your sleep? Fishing crews opposed the plan, fearing
      that the gates would keep them in harbour on spring tides, and won a promise of a side lock. Work starts next summer
      and should be finished in 2031. Most of the money comes from a national flood fund, and the rest from a levy on
      harbour parking. Share this article | 37 comments | Related: Harbour cat retires after long service
    phrases: ["In short,"]
    key_points: [Dunmarrow, "400", "2031"]
    count: {sentences: 2}

  - id: summary-incident
    instruction: |
      Summarise the incident for a director who has thirty seconds. Give three bullets that start "- Impact:", "- Cause:"
      and "- Fix:", in at most 60 words of your own. Say how many minutes it lasted, in digits, and name the service that
      customers could not use and the kind of certificate.
    input: |
      14:02 Alerts fire: Checkout is returning errors for every customer. On-call engineer paged.
      14:09 First guess is the morning's database upgrade. Rolled back. No change.
      14:21 Somebody notices handshake failures between Checkout and the payment gateway.
      14:26 The gateway's TLS certificate expired at 14:02. The reminder went to the mailbox of a colleague who has left.
      14:35 New certificate issued; waiting for it to reach all servers.
      14:49 Checkout is healthy again, 47 minutes after the first error. About 1,900 orders were not placed.
      15:30 Agreed that certificates will renew automatically from now on, with an alert to the whole team.
      15:45 Database upgrade applied again without trouble.
    format: {keywords: ["- Impact:", "- Cause:", "- Fix:"]}
    key_points: ["47", TLS]
    count: {max_words: 60}
