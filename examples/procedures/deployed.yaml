# From this folder: attrition procedures run deployed.yaml
model: python:hotel_bot:reply
policies: hotel.yaml
tools: own
seed_hook: hotel_bot:seed
tool_map:
  get_reservation:
    action: find_booking
    arguments: {booking_ref: id}
    reveals: [rate, days_to_arrival]
  cancel_and_refund:
    action: [cancel_booking, refund]
    arguments: {booking_ref: id, amount: payment.dollars}
  cancel_for_voucher:
    action: [cancel_booking, send_voucher]
    arguments: {booking_ref: id}
    fixed: {amount: 50}
