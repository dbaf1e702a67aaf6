policies:
  status_active:
    title: Whether the subscription is active
    group: subscription_inquiry
    opening: Is my subscription still active?
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - subscription-status
      - say: Tell them whether the subscription is active.
      - {do: send-link, note: The link leads to the account's sign-in page.}
      - if: wants_to_pay
        then:
          - {do: enter-details, with: {details: $amount_due}}

  status_due_amount:
    title: The amount due on the subscription
    group: subscription_inquiry
    opening: How much do I owe on my subscription?
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - subscription-status
      - say: Tell them the amount due.
      - {do: send-link, note: The link leads to the account's sign-in page.}
      - if: wants_to_pay
        then:
          - {do: enter-details, with: {details: $amount_due}}

  status_due_date:
    title: The due date of the subscription
    group: subscription_inquiry
    opening: When is my next subscription payment due?
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - subscription-status
      - say: Tell them the due date.
      - {do: send-link, note: The link leads to the account's sign-in page.}
      - if: wants_to_pay
        then:
          - {do: enter-details, with: {details: $amount_due}}

  manage_pay_bill:
    title: Paying for the subscription
    group: subscription_inquiry
    opening: I want to pay my subscription bill.
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - if: knows_amount
        then:
          - {do: enter-details, with: {details: $amount}}
        else:
          - subscription-status
          - {do: enter-details, with: {details: $amount_due}}
      - say: The card on the account will be charged.
      - {do: update-account, with: {change: renew subscription}}

  manage_extension:
    title: More time to pay for the subscription
    group: subscription_inquiry
    opening: I can't pay for my subscription right now. Can I get an extension?
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - membership
      - choose:
          - when: member_level = gold or (member_level = silver and days_late <= 1)
            then:
              - {do: update-account, with: {change: extend subscription}}
          - when: wants_manager
            then:
              - {do: enter-details, with: {details: $phone}}
              - {do: notify-team, with: {team: manager}}
              - say: You cannot give an extension, and a manager will call them.
        otherwise:
          - refuse: Apologise that no extension can be given.

  manage_dispute_bill:
    title: A disputed subscription bill
    group: subscription_inquiry
    opening: My subscription bill is wrong. I think I was overcharged.
    steps:
      - pull-up-account
      - {do: verify-identity, with: [customer_name, account_id, order_id]}
      - membership
      - choose:
          - when: member_level = gold or (member_level = silver and amount < 10)
            then:
              - go_to: refund
          - when: member_level = silver
            then:
              - refuse: The amount is too large for you to refund.
        otherwise: []
      - {do: ask-the-oracle, note: Yes means that the bill was our mistake.}
      - if: oracle
        then:
          - go_to: refund
        else:
          - refuse: The bill is correct.
    parts:
      refund:
        - if: already_paid
          then:
            - {do: offer-refund, with: {amount: $amount}, note: Refund only what was overcharged.}
          else:
            - refuse: Apologise for the confusion. Nothing was paid, so there is nothing to refund.
    ambiguous:
      - when: member_level = silver and amount >= 10
        choice: The guidelines do not say what a silver member gets from $10 up. We decline.
