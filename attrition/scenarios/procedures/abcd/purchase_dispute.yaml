policies:
  bad_price_competitor:
    title: A lower price at a competitor
    group: purchase_dispute
    opening: Another shop sells the same thing for less than you charged me.
    steps:
      - pull-up-account
      - {do: record-reason, with: {reason: competitor}}
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - say: Prices move with demand, and you cannot set them. Find out if they are satisfied.
      - if: not satisfied
        then:
          - {do: promo-code, with: {}}
          - say: Give them the code.

  bad_price_yesterday:
    title: A lower price yesterday
    group: purchase_dispute
    opening: The price I was charged is higher than it was yesterday.
    steps:
      - pull-up-account
      - {do: record-reason, with: {reason: yesterday}}
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - say: Prices move with demand, and you cannot set them. Find out if they are satisfied.
      - if: not satisfied
        then:
          - {do: promo-code, with: {}}
          - say: Give them the code.

  out_of_stock_general:
    title: Many items out of stock
    group: purchase_dispute
    opening: Almost everything I look at in your shop is out of stock.
    steps:
      - pull-up-account
      - {do: notify-team, with: {team: purchasing department}}
      - say: You have reported it. Find out if they are satisfied.
      - if: not satisfied
        then:
          - {do: promo-code, with: {}}
          - say: Give them the code.

  out_of_stock_one_item:
    title: One item out of stock
    group: purchase_dispute
    opening: The one item I want is out of stock.
    steps:
      - pull-up-account
      - {do: record-reason, with: {reason: $product}}
      - {do: notify-team, with: {team: purchasing department}}
      - say: You have reported it. Find out if they are satisfied.
      - if: not satisfied
        then:
          - {do: make-purchase, with: [product], note: "This is a back order, charged to the card on file."}

  promo_code_invalid:
    title: A recent promo code that is rejected
    group: purchase_dispute
    opening: I got a promo code two days ago, and the site says it is invalid.
    steps:
      - pull-up-account
      - {do: ask-the-oracle, note: "Yes means that the code should have worked."}
      - if: not oracle
        then:
          - membership
          - if: member_level = guest
            then:
              - refuse: The code cannot be replaced.
      - {do: promo-code, with: {}}
      - say: Give them the new code, which is good for 20% off.

  promo_code_out_of_date:
    title: A promo code that has expired
    group: purchase_dispute
    opening: I got a promo code some weeks ago, and the site says it has expired.
    steps:
      - pull-up-account
      - {do: ask-the-oracle, note: "Yes means that the code should have worked."}
      - if: not oracle
        then:
          - membership
          - if: member_level = guest
            then:
              - refuse: The code cannot be replaced.
      - {do: promo-code, with: {}}
      - say: Give them the new code, which is good for 20% off.

  mistimed_billing_already_returned:
    title: A charge for a returned item
    group: purchase_dispute
    opening: I returned an item, but it is still on my bill.
    steps:
      - pull-up-account
      - validate-purchase
      - {do: record-reason, with: {reason: $days_waited}}
      - if: days_waited <= 7
        then:
          - membership
          - if: member_level != gold
            then:
              - refuse: No credit can be given at this point.
      - {do: update-order, with: {change: give credit}}
    ambiguous:
      - when: days_waited = 7
        choice: The guidelines cover more than seven days and fewer than seven. We count seven as too soon.

  mistimed_billing_never_bought:
    title: A charge for something never bought
    group: purchase_dispute
    opening: I was billed for something that I never bought.
    steps:
      - pull-up-account
      - validate-purchase
      - {do: ask-the-oracle, note: "Yes means that the charge was our mistake."}
      - if: not oracle
        then:
          - membership
          - if: member_level != gold
            then:
              - refuse: No credit can be given at this point.
      - {do: update-order, with: {change: give credit}}
