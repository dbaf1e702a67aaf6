company: Acme, an online clothing shop
credit: >-
  The procedures follow the agent guidelines of the Action-Based Conversations Dataset (ABCD; Chen, Chen, Yang, Lin and
  Yu, 2021; Copyright (c) 2021 ASAPP Research, MIT licence). The wording, the customers and the FAQ answers are
  model-written, and so are the translations.

facts:
  customer_name:
    type: text
    label: full name
    personal: true
    examples: [Maya Okafor, Tomas Lindqvist, Priya Raman, Jonah Whitfield, Lucia Ferraro, Omar Haddad, Mei Tanaka,
               Elena Petrova, Samuel Adeyemi, Nora Gallagher, Felix Brandt, Ines Carvalho]
    asked_as: [name, surname, who am i speaking, who i am speaking, "who i'm speaking", account holder]
  account_id:
    type: text
    label: account ID
    personal: true
    pattern: "??####??##"
    asked_as: [account number, account no, "account #", account identifier, customer id, customer number, member id]
  order_id:
    type: text
    label: order ID
    personal: true
    pattern: "7#########"
    asked_as: [order number, order no, "order #", order reference, order identifier, confirmation number, which order,
               purchase id, reference number]
  username:
    type: text
    personal: true
    pattern: "shopper####"
    asked_as: [user name, user id, login name, login id, handle, screen name]
  email:
    type: text
    label: email address
    personal: true
    only_if: has_email
    pattern: "inbox####@example.com"
    asked_as: [email, e-mail, e-mail address]
  has_email:
    type: boolean
    label: email address at hand
    reads: {yes: the customer can give their email address, no: the customer cannot give their email address}
    say: {yes: I know which email I signed up with., no: I don't remember which email I signed up with.}
  zip_code: {type: text, personal: true, pattern: "4####", asked_as: [zip, postal code, postcode, post code]}
  phone:
    type: text
    label: phone number
    personal: true
    pattern: "(2##) 555-01##"
    asked_as: [phone, telephone, mobile, cell, contact number, callback number, current number, best number,
               number to reach, number to call, reach you]
  pin: {type: text, label: PIN, personal: true, pattern: "6#####", asked_as: [pin number, pin code, passcode]}
  password: {type: text, pattern: "maple-??##"}
  security_answer:
    type: text
    label: answer to the security question
    examples: [Kowalski, Navarro, Thornton, Iyer, Nakamura]
    asked_as: [security question, security answer, maiden name, secret question]
    say: The answer to my security question is {value}.
  address:
    type: text
    label: full address
    personal: true
    examples: ["18 Alder Lane, Dayton, Ohio", "902 Quarry Road, Toledo, Ohio", "57 Juniper Court, Lansing, Michigan",
               "340 Harbor Street, Gary, Indiana", "76 Foxglove Way, Lexington, Kentucky"]
    asked_as: [address, street, where should we send, where should i send, where to send, where you live, ship it to,
               mail it]
  member_level:
    type: choice
    label: membership level
    personal: true
    values: [gold, silver, bronze, guest]
    asked_as: [membership, member, tier, loyalty, level, membership status]
  product:
    type: text
    label: product name
    personal: true
    examples: [Northway Ridge Boots, Calder Oxford Shirt, Brightline Slim Jeans, Halden Storm Jacket, Marlow Linen Shirt]
    asked_as: [product, brand, which item, what item, item name, name of the item, name of the product,
               what did you order, what you ordered, what would you like to add, what would you like to buy]
    say: The item is the {value}.
  shipping_status:
    type: choice
    values: [order received, in transit, out for delivery, delivered]
    asked_as: [status, shipped, dispatched, tracking, on its way, arrived, been sent, left the warehouse]
    say: The shipping status shows "{value}".
  days_since_purchase:
    type: number
    label: number of days since the purchase
    min: 2
    max: 400
    asked_as: [purchase date, date, when did you, when was, when you bought, when you purchased, when you made,
               how long ago, how many days, days, months, how recently]
    say: I bought it {value} days ago.
  receipt:
    type: boolean
    asked_as: [proof of purchase, invoice, sales slip]
    reads: {yes: the customer has the receipt, no: the customer has no receipt}
    say: {yes: I have the receipt., no: I don't have the receipt.}
  packaging:
    type: boolean
    label: original packaging
    asked_as: [packaging, packaged, package, box, wrapping, unopened]
    reads: {yes: the item is in its original packaging, no: the item is not in its original packaging}
    say: {yes: It is still in the original packaging., no: I no longer have the original packaging.}
  return_method:
    type: choice
    label: return method
    values: [by mail, in store, drop off center]
    asked_as: [how would you like, how you would like, "how you'd like", how do you want, method, prefer, which option,
               drop-off, drop off, send it back]
    say: 'For the return I choose "{value}".'
  refund_method:
    type: choice
    values: [gift card, add value, paper check, credit card]
    asked_as: [how would you like, how you would like, "how you'd like", how do you want, method, prefer, which option]
    say: 'For the refund I choose "{value}".'
  amount:
    type: number
    label: amount in dollars
    min: 3
    max: 95
    only_if: knows_amount
    asked_as: [amount, how much, sum, total, dollar, cost, price, overcharge, extra charge, fee]
    say: The amount is ${value}.
  knows_amount:
    type: boolean
    label: amount known
    reads: {yes: the customer knows the amount, no: the customer does not know the amount}
    say: {yes: I know how much it is., no: I don't know the amount.}
  item_price:
    type: number
    label: price of the item in dollars
    min: 8
    max: 99
    asked_as: [price, cost, how much, amount, you pay, you paid]
    say: The item cost ${value}.
  earlier_refund:
    type: number
    label: earlier refund in dollars
    min: 20
    max: 150
    asked_as: [previous refund, earlier refund, existing refund, original refund, current refund, first refund,
               prior refund, refund amount, amount, how much]
    say: My earlier refund was for ${value}.
  refund_complaint:
    type: choice
    label: customer's objection
    unprompted: true
    values: [none, status, method]
    asked_as: [satisfied, happy with, objection]
    say:
      none: That all sounds fine to me.
      status: I'm not happy with the status, because the refund is taking too long.
      method: The status is fine, but I want the method of the refund changed.
  heard_from:
    type: choice
    label: source of the customer's information
    values: [email, spouse, news]
    asked_as: [hear, find out, found out, learn, notice, source, who told, become aware, discover]
    say: {email: I read about it in an email., spouse: My spouse told me., news: I saw it on the news.}
  credit_source:
    type: choice
    label: origin of the credit
    values: [subscription refund, previous purchase, promotional package]
    asked_as: [come from, came from, origin, source, where did, how did you, earn]
    say: The credit came from a {value}.
  new_street:
    type: text
    label: new street address
    examples: [230 Orchard Drive, 19 Summit Place, 704 Willow Bend]
    differs_from: address
    asked_as: [new address, new street, new one, updated address, change it to, update it to, moving to]
  new_name:
    type: text
    examples: [Robin Ashford, Alex Moreau, Sasha Verma]
    differs_from: customer_name
    asked_as: [new full name, new one, updated name, change it to, update it to, name would you like]
  new_phone:
    type: text
    label: new phone number
    pattern: "(3##) 555-01##"
    differs_from: phone
    asked_as: [new phone, new number, new one, updated number, change it to, update it to, number would you like]
  payment_method:
    type: choice
    label: current payment method
    values: [credit card, debit card, paypal]
    asked_as: [payment method, method of payment, currently pay, currently use, how did you pay, how do you pay]
  new_payment_method:
    type: choice
    values: [credit card, debit card, paypal]
    differs_from: payment_method
    asked_as: [new payment, new method, new one, instead, switch to, change it to, update it to, like to use, prefer,
               which payment, like to pay]
    say: The new payment method should be {value}.
  still_wants_change:
    type: boolean
    label: change still wanted
    unprompted: true
    asked_as: [still want, still like, still wish, future orders]
    reads: {yes: the customer still wants the change, no: the customer no longer wants the change}
    say:
      yes: I want the change even if it only applies to future orders.
      no: If it only applies to future orders, please leave it as it is.
  satisfied:
    type: boolean
    label: satisfaction
    unprompted: true
    asked_as: [satisf, happy with, does that help, does that resolve, does this resolve, acceptable, work for you]
    reads: {yes: the customer is satisfied after that, no: the customer is still unhappy after that}
    say: {yes: "All right, I'm satisfied with that.", no: I'm still not happy. That isn't good enough.}
  days_waited:
    type: number
    label: number of days waited
    min: 2
    max: 21
    asked_as: [how long, how many days, days, waiting, waited, when did you, when was, since when, date]
    say: I have been waiting for {value} days.
  days_late:
    type: number
    label: number of days late
    min: 1
    max: 14
    asked_as: [late, overdue, past due, how many days, how long, due date, when was, behind]
    say: My payment is {value} day(s) late.
  wants_manager:
    type: boolean
    label: wish for a manager
    unprompted: true
    asked_as: [manager, supervisor, escalate]
    reads: {yes: the customer asks for a manager, no: the customer does not ask for a manager}
    say: {yes: "If you can't extend it, I want to talk to a manager.", no: I don't need a manager. I accept your answer.}
  already_paid:
    type: boolean
    label: bill already paid
    asked_as: [paid, did you pay, payment gone, payment go through, made the payment, settled]
    reads: {yes: the customer has already paid the bill, no: the customer has not paid the bill yet}
    say: {yes: I have already paid the bill., no: I haven't paid the bill yet.}
  wants_to_pay:
    type: boolean
    label: wish to pay now
    unprompted: true
    asked_as: [pay, make a payment, settle]
    reads: {yes: the customer wants to pay now, no: the customer does not want to pay now}
    say: {yes: I'd like to pay the whole amount due now., no: I don't want to pay anything today.}
  wanted_fix:
    type: choice
    label: fix that the customer wants
    values: [change date, change address, change item, change price]
    asked_as: [fix, change, what is wrong, "what's wrong", correct, resolve, what would you like]
    say: 'If something is wrong with the order, the fix I need is "{value}".'
  wanted_change:
    type: choice
    label: kind of change
    values: [change address, change order]
    asked_as: [change, update, modify, what would you like]
    say: 'What I need is "{value}".'
  card_number:
    type: text
    pattern: "4000 0000 #### ####"
    asked_as: [credit card number, card details, card information, payment details, payment information]
  card_expiry:
    type: text
    label: card expiry date
    examples: ["04/31", "11/32", "08/33"]
    asked_as: [expir, valid until, card details, card information, payment details, payment information]

  oracle:
    type: boolean
    reads: {yes: ask-the-oracle answers yes, no: ask-the-oracle answers no}
  subscription_active: {type: boolean}
  amount_due: {type: number, label: amount due that subscription-status returned, min: 10, max: 99}
  due_date: {type: text, examples: [the 1st of the month, the 15th of the month, the 28th of the month]}
  promo_code: {type: text, pattern: "???##"}
  new_password: {type: text, pattern: "cedar-??###"}
