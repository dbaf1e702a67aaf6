# Model-written for Attrition. The people, firms and figures are invented.
language: en
samples:
  - id: keywords-abstract
    instruction: |
      {input}
      Which three named methods does the abstract above compare? Reply with a Python list of three strings, spelt as in
      the text, with no code fence and nothing else.
    input: |
      Forecasting demand for shared bicycles is hard in small towns, where a single school trip can empty a station. We
      gathered two years of dock records from Kelmouth and, after removing days with sensor faults, compared ARIMA, the
      usual baseline, with XGBoost and with an LSTM. Weather was taken from the harbour station. Trees did best on working
      days, while the recurrent network won on holidays, although no gap was larger than the year-to-year variation. We
      thank the town council for the records and two students for cleaning them. Code is available on request.
    format: {parses_as: list, keywords: ["[", "]"]}
    key_points: [ARIMA, XGBoost, LSTM]

  - id: keywords-job-advert
    instruction: |
      Pick out the technologies in this advert for a search index. Write two lines and nothing else. The first starts with
      "Required:" and the second with "Optional:". Separate names with semicolons, and spell them as the advert does.
    input: |
      *** WE'RE HIRING!!! *** Join a friendly team of nine above the old corn exchange (dogs welcome, stairs steep). You'll
      look after the systems that route our vegetable boxes. You must be at home in PostgreSQL and write solid Kotlin. It
      would be lovely, though by no means essential, if you had met Terraform or Grafana. We offer 28 days of holiday, a
      cycle scheme and more courgettes than any one person can eat. No agencies, please. Apply by the end of the month.
    format: {keywords: ["Required:", "Optional:", ;]}
    key_points: [PostgreSQL, Kotlin, Terraform, Grafana]
    count: {max_words: 6}

  - id: keywords-call-transcript
    instruction: |
      Tag this automatic transcript of a support call. Reply with JSON alone, with no code fence, and with the keys
      "product", "error_code" and "category". Copy the product and the code as transcribed. The category is one of
      "BILLING", "HARDWARE" and "ACCOUNT".
    input: |
      agent: thanks for holding um how can i help
      caller: yes hello so it's the dishwasher the AquaLine 600 we got it in the spring and it's it's stopped draining
      agent: okay is there anything on the display
      caller: it says E42 no hang on glasses E24 it says E24 and there's a sort of grinding from the pump
      agent: right and is the account in your name
      caller: my husband's but that's all fine it's all paid for i just want somebody to come and look at it
    format: {parses_as: json, keywords: ['"product"', '"error_code"', '"category"']}
    phrases: [HARDWARE]
    key_points: [AquaLine 600, E24]
