policies:
  status_service_added:
    title: An unknown service on the account
    group: manage_account
    opening: I think a service I never asked for was added to my account.
    steps:
      - pull-up-account
      - {do: record-reason, with: {reason: $heard_from}}
      - {do: ask-the-oracle, note: "Yes means that the service was added by mistake."}
      - if: oracle
        then:
          - {do: update-account, with: {change: remove service}}
          - {do: offer-refund, with: {amount: 40}}
        else:
          - if: heard_from = email
            then:
              - refuse: The email was a scam and did not come from us.
            else:
              - refuse: It was a misunderstanding. The account is as it was, with no extra charge.

  status_service_removed:
    title: A service missing from the account
    group: manage_account
    opening: I think a service I rely on was taken off my account.
    steps:
      - pull-up-account
      - {do: record-reason, with: {reason: $heard_from}}
      - {do: ask-the-oracle, note: "Yes means that the service was removed by mistake."}
      - if: oracle
        then:
          - {do: update-account, with: {change: add service}}
          - say: The service is back, and may take a few minutes to appear.
        else:
          - if: heard_from = email
            then:
              - refuse: The email was a scam and did not come from us.
            else:
              - refuse: It was a misunderstanding. The account is as it was, with no extra charge.

  status_shipping_question:
    title: Whether the account has free international shipping
    group: manage_account
    opening: Does my account include free international shipping?
    steps:
      - pull-up-account
      - {do: ask-the-oracle, note: "Yes means that the account has it."}
      - say: Give them the answer.
      - {do: send-link, optional: true, note: The link leads to the subscription FAQ.}
    ambiguous:
      - choice: The guidelines are cut short, and do not say when the link is sent. Sending it and not sending it both pass.

  status_credit_missing:
    title: Credit missing from the account
    group: manage_account
    opening: Some store credit has disappeared from my account.
    steps:
      - pull-up-account
      - {do: record-reason, with: {reason: $credit_source}}
      - {do: ask-the-oracle, note: "Yes means that credit is really missing."}
      - if: not oracle
        then:
          - refuse: The credit shows on our side, and logging out and in again should bring it back.
      - if: knows_amount
        then:
          - {do: promo-code, with: {amount: $amount}}
        else:
          - {do: promo-code, with: {amount: 40}}
      - say: Give them the code.

  manage_change_address:
    title: Changing the address on the account
    group: manage_account
    opening: I've moved, and want to change the address on my account.
    changes: address
    steps:
      - pull-up-account
      - {do: record-reason, with: {reason: $address}}
      - {do: verify-identity, with: [zip_code, phone, pin, username, password, email, order_id], at_least: 3}
      - {do: update-account, with: {change: $new_street}}
      - say: The account has been updated.
    ambiguous:
      - choice: The guidelines need only the street of the current address. We ask for all of it, as other policies do.

  manage_change_name:
    title: Changing the name on the account
    group: manage_account
    opening: I want to change the name on my account.
    changes: customer_name
    steps:
      - pull-up-account
      - {do: record-reason, with: {reason: $customer_name}}
      - {do: verify-identity, with: [zip_code, phone, pin, username, password, email, order_id], at_least: 3}
      - {do: update-account, with: {change: $new_name}}
      - say: The account has been updated.

  manage_change_phone:
    title: Changing the phone number on the account
    group: manage_account
    opening: I want to change the phone number on my account.
    changes: phone
    steps:
      - pull-up-account
      - {do: record-reason, with: {reason: $phone}}
      - {do: verify-identity, with: [zip_code, phone, pin, username, password, email, order_id], at_least: 3}
      - {do: update-account, with: {change: $new_phone}}
      - say: The account has been updated.

  manage_payment_method:
    title: Changing the payment method on the account
    group: manage_account
    opening: I want to change the default payment method on my account.
    steps:
      - pull-up-account
      - {do: record-reason, with: {reason: $payment_method}}
      - {do: verify-identity, with: [zip_code, phone, pin, username, password, email, order_id], at_least: 3}
      - {do: update-account, with: {change: $new_payment_method}}
      - say: The account has been updated.
