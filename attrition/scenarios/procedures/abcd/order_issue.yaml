policies:
  status_mystery_fee:
    title: An unexplained fee on an order
    group: order_issue
    opening: There is a fee on my order that I don't recognise.
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - {do: ask-the-oracle, note: "Yes means that the fee was our mistake."}
      - if: not oracle
        then:
          - membership
          - if: member_level in [bronze, guest]
            then:
              - refuse: The fee is correct and has to stay.
      - {do: update-order, with: {change: $amount}, note: This removes the fee.}
    ambiguous:
      - choice: >-
          The heading of the last step names only gold and silver members, but a mistake of ours is told to skip the
          membership check. We follow the explicit skip.

  status_delivery_time:
    title: A wrong delivery time
    group: order_issue
    opening: My delivery is set for the morning, but I asked for the evening.
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - {do: ask-the-oracle, note: "Yes means that the time was our mistake."}
      - if: not oracle
        then:
          - shipping-status
          - if: shipping_status != "order received"
            then:
              - refuse: The order has left, so the time cannot be changed.
      - {do: update-order, with: {}, note: Describe the new delivery time in your own words.}
    ambiguous:
      - when: not oracle
        choice: The guidelines are cut short after a no. We allow the change until the order ships.
      - choice: The value for update-order is missing from the guidelines, so any value passes.

  status_payment_method:
    title: The wrong payment method on an order
    group: order_issue
    opening: My order was put on the wrong payment method, and I want to change that.
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - shipping-status
      - if: shipping_status in ["out for delivery", delivered]
        then:
          - say: A new method would apply only to future orders. Ask if they still want it.
          - if: not still_wants_change
            then:
              - refuse: The payment method stays as it is.
      - {do: update-order, with: {change: $new_payment_method}}

  status_quantity:
    title: The wrong quantity in the confirmation
    group: order_issue
    opening: My confirmation email shows two items, but I ordered only one.
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - {do: ask-the-oracle, note: "Yes means that the email is right and we charged for two."}
      - if: not oracle
        then:
          - refuse: The email was wrong, and only one item was charged.
      - shipping-status
      - if: shipping_status = "order received"
        then:
          - {do: offer-refund, with: {amount: $item_price}}
          - say: The extra item has been taken off the order.
        else:
          - refuse: They can start a return once the item has arrived.

  manage_upgrade:
    title: Upgrading to overnight shipping
    group: order_issue
    opening: I'd like to upgrade my order to overnight shipping.
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - shipping-status
      - if: shipping_status != "order received"
        then:
          - refuse: The order has already left, and should be there by tomorrow anyway.
      - membership
      - if: member_level = gold
        then:
          - say: The upgrade is free.
        else:
          - say: The upgrade costs $20, charged to the card on the account.
      - {do: update-order, with: {change: tomorrow}}

  manage_downgrade:
    title: Moving delivery to next week
    group: order_issue
    opening: I'd like to switch my order to slower delivery next week, to save money.
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - shipping-status
      - membership
      - choose:
          - when: shipping_status = "order received"
            then:
              - {do: update-order, with: {change: next week}}
          - when: member_level != guest
            then:
              - say: The date cannot change, but the shipping fee will be credited to their account. No call is needed.
        otherwise:
          - refuse: The order has already left, so nothing can be changed.

  manage_create:
    title: Adding an item to an order
    group: order_issue
    opening: I'd like to add another item to an order I already placed.
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - shipping-status
      - if: shipping_status != "order received"
        then:
          - membership
          - if: member_level in [gold, silver]
            then:
              - say: The item will go out as an order of its own, with free shipping.
            else:
              - refuse: The order has already left, so nothing can be added.
      - {do: make-purchase, with: [product]}
    ambiguous:
      - when: shipping_status != "order received" and member_level in [bronze, guest]
        choice: The guidelines do not say what happens below silver once the order has shipped. We decline.

  manage_cancel:
    title: Removing an item ordered twice
    group: order_issue
    opening: I ordered two by accident, and want to cancel one of them.
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - shipping-status
      - if: shipping_status != "order received"
        then:
          - membership
          - if: member_level = guest
            then:
              - refuse: They can start a return once the item has arrived.
          - say: They should ask for a return label when the item arrives.
      - {do: offer-refund, with: {amount: $item_price}}
    ambiguous:
      - when: shipping_status != "order received" and member_level = bronze
        choice: The guidelines list bronze as eligible, then go on with gold and silver only. We refund.
