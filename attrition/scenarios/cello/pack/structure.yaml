# Model-written for Attrition. The people, firms and figures are invented.
language: en
samples:
  - id: structure-csv-to-table
    instruction: |
      From this export, show the items whose stock is below their reorder level. Reply with a Markdown table alone, with
      the columns "SKU" and "Shortfall" (reorder level minus stock), one row for each such item.
    input: |
      sku;description;stock;reorder_level;last_counted;shelf
      HB-104;hex bolts, zinc, box of fifty;12;40;Monday;A3
      WN-220;wing nuts, brass;95;30;Monday;A4
      CT-318;cable ties, black, long;7;60;Thursday;C1
      DP-051;dowel pins;25;25;Thursday;B2
      SW-777;spring washers;140;80;Friday;A3
      RV-612;rivets, aluminium;3;20;Friday;D6
    format: {keywords: ["|", "---", SKU, Shortfall]}
    key_points: [HB-104, "28", CT-318, "53", RV-612, "17"]
    count: {table_rows: 3}

  - id: structure-write-sql
    instruction: |
      Given the schema, write one SQL query that returns the name of each member who has more than five loans that are
      not yet returned. Write SQL keywords in capitals, use a JOIN with GROUP BY and HAVING, and end with a semicolon.
      Give the query alone.

      {input}
    input: |
      table members (member_id integer primary key, full_name text, joined_on date, branch_id integer, postcode text)
      table branches (branch_id integer primary key, town text, opened_on date, has_parking boolean)
      table books (book_id integer primary key, title text, author text, shelf_mark text, replacement_price numeric)
      table loans (loan_id integer primary key, member_id integer, book_id integer, due_on date, returned_on date)
      table fines (fine_id integer primary key, loan_id integer, amount numeric, paid_on date, waived boolean)
      note: returned_on is null while a book is still out; fines are raised overnight by a scheduled job
    format: {keywords: [SELECT, FROM, ;]}
    phrases: [JOIN, GROUP BY, HAVING]
    key_points: [full_name, loans, returned_on]

  - id: structure-nested-json
    instruction: |
      Which server in the production cluster has the least free disk space? Reply with JSON alone, with no code fence and
      the keys "host", "free_gb" and "level". The level is "CRITICAL" under 20 GB free, and otherwise "OK".
    input: |
      {"clusters": [
        {"name": "staging", "servers": [{"id": "stg-ash", "disk": {"size_gb": 100, "used_gb": 98}, "tags": ["old"]}]},
        {"name": "production", "servers": [
          {"id": "prd-birch", "disk": {"size_gb": 500, "used_gb": 455}, "tags": ["web", "eu"]},
          {"id": "prd-cedar", "disk": {"size_gb": 250, "used_gb": 237}, "tags": ["queue", "eu"]},
          {"id": "prd-elm", "disk": {"size_gb": 1000, "used_gb": 940}, "tags": ["database", "us"]}]}],
       "collected_by": "nightly inventory", "warnings": []}
    format: {parses_as: json, keywords: ['"host"', '"free_gb"', '"level"']}
    phrases: [CRITICAL]
    key_points: [prd-cedar, "13"]
