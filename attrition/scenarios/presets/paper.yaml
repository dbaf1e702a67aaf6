# EvolIF's protocol (Jia et al., arXiv 2511.03508), as closely as it can be followed.
groups: [startwith, endwith, format, countableItems, length, existence, forbidden, case, punctuation,
         emotion, reader_age, style]
scope: "off"
assistant:
  temperature: 1
