policies:
  credit_card:
    title: A card that is rejected
    group: troubleshoot_site
    opening: Your site keeps rejecting my credit card.
    steps:
      - any_order:
          - {do: try-again, note: "Have them type the card in again."}
          - {do: log-out-in, note: Have them log out and back in.}
          - {do: enter-details, with: {details: troubleshoot}, note: Have them check that the card has not expired.}
          - {do: make-purchase, note: This places the order for them.}
    reminder: It still isn't working.
    ambiguous:
      - choice: The guidelines leave it to the customer which remedy works. Here none does, so all must be tried.

  shopping_cart:
    title: A cart that does not update
    group: troubleshoot_site
    opening: My shopping cart doesn't update when I add something.
    steps:
      - any_order:
          - {do: try-again, note: "Have them reload the page and add the item again."}
          - {do: log-out-in, note: Have them log out and back in.}
          - {do: enter-details, with: {details: troubleshoot}, note: Have them check that the item is in stock.}
          - {do: make-purchase, note: This places the order for them.}
    reminder: It still isn't working.
    ambiguous:
      - choice: The guidelines leave it to the customer which remedy works. Here none does, so all must be tried.

  search_results:
    title: A search that finds nothing
    group: troubleshoot_site
    opening: The search on your site finds nothing, whatever I type.
    steps:
      - any_order:
          - {do: log-out-in, note: Have them log out and back in.}
          - {do: instructions, note: "Have them clear their cookies."}
          - {do: notify-team, with: {team: website team}}
          - {do: try-again, note: "Have them search for something else, then for their item."}
          - {do: make-purchase, note: This places the order for them.}
    reminder: It still isn't working.
    ambiguous:
      - choice: The guidelines leave it to the customer which remedy works. Here none does, so all must be tried.

  slow_speed:
    title: A slow website
    group: troubleshoot_site
    opening: Your website is so slow that I can't use it.
    steps:
      - any_order:
          - {do: notify-team, with: {team: website team}}
          - {do: log-out-in, note: Have them log out and back in.}
          - {do: try-again, note: "Have them see if other sites are slow too."}
          - {do: instructions, note: "Have them close other tabs and programs."}
          - {do: make-purchase, note: This places the order for them.}
    reminder: It still isn't working.
    ambiguous:
      - choice: The guidelines leave it to the customer which remedy works. Here none does, so all must be tried.
