# Model-written for Attrition. The people, firms and figures are invented.
language: en
samples:
  - id: extraction-freight-email
    instruction: |
      You feed a shipping database. From the email below, take the details of the booking as they stand at the END of
      the email; people correct themselves. Reply with one JSON object and nothing else, with no code fence. Use exactly
      the keys "customer", "container", "destination" and "status". The status is "CONFIRMED", "ON_HOLD" or "CANCELLED".
      Copy names and codes as they are written.
    input: |
      Subject: RE: RE: Fwd: friday sailing??
      Hi Pilar, sorry for the slow reply, half the office is off with flu. About the booking for Norrland Timber: the box
      is TQLU 448210. No, wait, that one went back to the depot with a bent door, so it is TQLU 559034. We had it down
      for Rotterdam, but their buyer moved warehouses and it now goes to Antwerp. Customs still want the fumigation
      certificate, so do not confirm anything; the booking is paused until that turns up. Lunch next week?
      Cheers, Dev
      Sent from my phone. This message may be confidential. Please think of the trees before you print it.
    format: {parses_as: json, keywords: ['"customer"', '"container"', '"destination"', '"status"']}
    phrases: [ON_HOLD]
    key_points: [Norrland Timber, TQLU 559034, Antwerp]

  - id: extraction-relation-triple
    instruction: |
      Find the one acquisition that was completed in the news item, and write it as a Python tuple of three strings:
      (buyer, relation, company bought). The relation is one of "ACQUIRED", "INVESTED_IN" and "PARTNERED_WITH".
      Example: for "Oakmere bought Tindle last May", write ("Oakmere", "ACQUIRED", "Tindle").
      Write the tuple alone, with no code fence.

      News item: {input}
    input: |
      After a year of rumours that Halvard Foods would bid for the oat-milk maker Brightfield, it was Castellan Dairy that
      signed on Tuesday and took over Brightfield outright. Halvard Foods, which walked away in March over the price, says
      that it will instead talk to Pemberly Farms about a joint bottling plant. Analysts expect more deals by winter.
    format: {parses_as: tuple, keywords: ["(", ")"]}
    phrases: [ACQUIRED]
    key_points: [Castellan Dairy, Brightfield]

  - id: extraction-maintenance-log
    instruction: |
      List every machine in this shift log that still has an open fault. Answer in XML alone, with no code fence: a root
      element <faults>, and for each such machine one <fault> element that holds <machine> (its code) and <owner> (the
      surname of the person who will fix it). Leave out faults that were cleared.
    input: |
      06:10 handover ok, coffee machine broken again (not ours)
      06:42 PR-07 hydraulic leak, Okafor has ordered a seal, due tomorrow
      07:15 CV-02 belt jam
      07:31 CV-02 jam cleared by Lindqvist, running
      09:05 visitors on the floor, hi-vis reminder sent to everyone
      10:48 LT-11 spindle overheats after ten minutes, locked out, assigned to Marchetti
      11:20 PR-03 guard sensor tripped; wiped and reset, no further trouble
      13:55 end of shift, 412 units, 6 scrapped
    format: {parses_as: xml, keywords: [<faults>, <machine>, <owner>]}
    key_points: [PR-07, Okafor, LT-11, Marchetti]
    count: {exactly: {<fault>: 2}}
