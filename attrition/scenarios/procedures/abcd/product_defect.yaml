policies:
  refund_initiate:
    title: Starting a refund
    group: product_defect
    opening: I've changed my mind about a purchase and would like a refund.
    steps:
      - pull-up-account
      - validate-purchase
      - {do: record-reason, with: {reason: $refund_method}}
      - if: refund_method in ["gift card", "paper check"]
        then:
          - {do: enter-details, with: {details: $address}}
        else:
          - {do: enter-details, with: {details: $account_id}}
      - if: knows_amount
        then:
          - {do: offer-refund, with: {amount: $amount}}
        else:
          - {do: offer-refund, with: {amount: 50}}

  refund_update:
    title: Adding an item to a refund
    group: product_defect
    opening: I already have a refund under way, and want to add another item to it.
    steps:
      - pull-up-account
      - validate-purchase
      - {do: record-reason, with: {reason: $product}}
      - {do: offer-refund, with: {amount: $earlier_refund + $item_price}}

  refund_status:
    title: The status of a refund
    group: product_defect
    opening: I'd like to know how my refund is coming along.
    steps:
      - pull-up-account
      - validate-purchase
      - say: The refund is in progress and was requested online. Find out if they object to the status or the method.
      - choose:
          - when: refund_complaint = status
            then:
              - {do: notify-team, with: {team: manager}}
          - when: refund_complaint = method
            then:
              - {do: update-order, with: {change: change method}}
          - when: refund_complaint = none
            then:
              - say: Nothing more needs doing.
    ambiguous:
      - choice: The guidelines let the agent invent the status and the method. We fix them, and check neither.

  return_stain:
    title: Returning a stained item
    group: product_defect
    opening: The item I bought has a stain, and I want to return it.
    steps: &return
      - pull-up-account
      - validate-purchase
      - membership
      - if:
          any:
            - member_level = gold
            - member_level = silver and (days_since_purchase <= 180 or receipt or packaging)
            - member_level = bronze and (days_since_purchase <= 90 or receipt or packaging)
            - member_level = guest and (days_since_purchase <= 30 or receipt)
        then:
          - {do: enter-details, with: {details: $address}, note: The address goes on the shipping label.}
          - {do: update-order, with: {change: $return_method}}
        else:
          - refuse: Apologise, and explain why the item cannot be returned.
    ambiguous: &six_months
      - when: member_level = silver and days_since_purchase > 180 and days_since_purchase <= 184
        choice: Six months can be up to 184 days. We take them as 180.

  return_color:
    title: Returning an item in the wrong color
    group: product_defect
    opening: The item I bought is the wrong color, and I want to return it.
    steps: *return
    ambiguous: *six_months

  return_size:
    title: Returning an item in the wrong size
    group: product_defect
    opening: The item I bought is the wrong size, and I want to return it.
    steps: *return
    ambiguous: *six_months
