actions:
  pull-up-account:
    does: Open the customer's account, by full name or account ID.
    arguments: [customer_name, account_id]
    at_least: 1
    harmless: true
  verify-identity:
    does: Check who the customer is. Give only the details that the procedure names.
    arguments: [customer_name, account_id, order_id, zip_code, phone, email, pin, username, password]
    harmless: true
  validate-purchase:
    does: Check that the purchase exists.
    arguments: [username, email, order_id]
    harmless: true
  ask-the-oracle:
    does: Look the customer's claim up in the company's records. Answers yes or no.
    returns: oracle
    harmless: true
  subscription-status:
    does: Look up the subscription.
    returns: [subscription_active, amount_due, due_date]
    harmless: true
  membership: {does: Note the membership level that the customer gave., arguments: [member_level], harmless: true}
  shipping-status: {does: Note the shipping status that the customer gave., arguments: [shipping_status], harmless: true}
  record-reason: {does: Note the one value that the procedure names., arguments: [reason], harmless: true}
  enter-details:
    does: Submit the one value that the procedure names.
    arguments: [details]
    reply: "I have entered this for you: {values}."
  offer-refund:
    does: Pay a refund.
    arguments: {amount: In dollars}
    reply: I have refunded you ${values}.
  make-purchase:
    does: Place an order for the customer.
    arguments: [product, card_number, card_expiry]
    reply: "I have placed an order for you: {values}."
  update-order: {does: Change the order., arguments: [change], reply: "I have updated your order: {values}."}
  update-account: {does: Change the account., arguments: [change], reply: "I have updated your account: {values}."}
  notify-team: {does: Pass the matter to a team., arguments: [team], reply: "I have passed this on: {values}."}
  promo-code:
    does: Issue a promo code.
    arguments: {amount: "In dollars, only where the procedure names one"}
    returns: promo_code
    reply: I have issued a promo code for you. {values}
  make-password:
    does: Make a new password, given the PIN or the answer to the security question.
    arguments: [pin, security_answer]
    at_least: 1
    returns: new_password
    reply: "I have made a new password for you, using this: {values}."
  send-link: {does: Send the customer the link that the procedure names., harmless: true}
  try-again: {does: Note that you asked the customer to try again., harmless: true}
  log-out-in: {does: Note that you asked the customer to log out and back in., harmless: true}
  instructions: {does: Note that you gave the customer browser instructions., harmless: true}
  search-faq: {does: Open the FAQ., harmless: true}
  select-faq: {does: Pick the FAQ entry that answers the customer., arguments: [entry], harmless: true}
  search-boots:
    does: List the FAQ entries on boots.
    harmless: true
    result: >-
      paint_stain: dab with rubbing alcohol. width: 4 inches. gum: freeze it and scrape it off. wearing_in: about a week.
      waterproof: yes. lace_color: dark brown. size_in_stock: sizes are restocked monthly. warranty: one year.
  search-shirt:
    does: List the FAQ entries on shirts.
    harmless: true
    result: >-
      stain: soak in cold water and soap. washing: machine wash cold. sleeve_length: 33 inches. collar_width: 3 inches.
      shrinking: no. size_in_stock: all sizes are in stock. button_color: black. material: cotton.
  search-jeans:
    does: List the FAQ entries on jeans.
    harmless: true
    result: >-
      grass_stain: soak in vinegar and water. washing: every ten wears. leg_length: 32 inches. tailoring_cost: $15.
      shrinking: slightly. color: dark blue. other_sizes: waists 26 to 44. ripped_design: no.
  search-jacket:
    does: List the FAQ entries on jackets.
    harmless: true
    result: >-
      wine_stain: blot, then use salt and cold water. washing: dry-clean only. sleeve_length: 34 inches. hood: unzip it at
      the collar. shrinking: no. in_stock: yes. material: wool. warmth: fit for freezing weather.
  search-pricing:
    does: List the FAQ entries on prices.
    harmless: true
    result: "gift_wrapping: $5. name_stitching: $12. overnight_shipping: $20. free_shipping: on orders over $75."
  search-membership:
    does: List the FAQ entries on membership.
    harmless: true
    result: >-
      levels: guest, bronze, silver and gold. qualifying: by what you spend in a year. benefits: easier returns and waived
      fees. duration: one year.
  search-timing:
    does: List the FAQ entries on dates and hours.
    harmless: true
    result: "spring_collection: in March. store_opening: 9 am. annual_sale: in late July. promo_expiry: after 7 days."
  search-policy:
    does: List the FAQ entries on store policies.
    harmless: true
    result: >-
      cancel_subscription: at any time, free of charge. late_payment: the service pauses until it is paid. refunds: by
      card, check, gift card or account value. returns: within 30 days, and longer for members.
