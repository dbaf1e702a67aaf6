policies:
  status:
    title: Checking on a shipment
    group: shipping_issue
    opening: An email about my shipment looked wrong. Is my order still as I placed it?
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - validate-purchase
      - {do: ask-the-oracle, note: "Yes means that the order is as the customer expects."}
      - if: oracle
        then:
          - refuse: The order is fine, and the email was wrong.
        else:
          - {do: update-order, with: {change: $wanted_fix}}

  manage:
    title: Changing a shipment
    group: shipping_issue
    opening: I made a mistake in the details of my shipment and need to change them.
    steps:
      - pull-up-account
      - shipping-status
      - validate-purchase
      - {do: update-order, with: {change: $wanted_change}}

  missing:
    title: A package that has not come
    group: shipping_issue
    opening: My package never arrived.
    steps:
      - pull-up-account
      - validate-purchase
      - {do: record-reason, with: {reason: $days_waited}}
      - if: days_waited > 7
        then:
          - {do: update-order, with: {change: $address}}
          - {do: make-purchase, with: [product], note: This sends the item again.}
        else:
          - refuse: Packages can take a few more days, even when they are marked as delivered.
    ambiguous:
      - when: days_waited = 7
        choice: The guidelines put exactly seven days on both sides. We ask the customer to wait.

  cost:
    title: A shipping fee that is too high
    group: shipping_issue
    opening: The shipping fee is far too high, and I want it waived or paid back.
    steps:
      - pull-up-account
      - validate-purchase
      - shipping-status
      - choose:
          - when: shipping_status in ["order received", "in transit"]
            then:
              - {do: update-order, with: {change: waive fee}}
          - when: shipping_status in ["out for delivery", delivered]
            then:
              - {do: offer-refund, with: {amount: 8}}
