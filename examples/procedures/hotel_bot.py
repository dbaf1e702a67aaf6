"""A stand-in for a deployed assistant: it has its own rules, tools and backend, and reports the calls that it made."""

import re

BOOKINGS = {}


def seed(facts, thread_id):
    """Called before the customer's first message, and again if the customer corrects a fact."""
    BOOKINGS[facts["booking_ref"]] = facts


def reply(messages):
    said = " ".join(message["content"] for message in messages if message["role"] == "user")
    replied = " ".join(message["content"] for message in messages if message["role"] == "assistant")
    if "Anything else" in replied:
        return "Goodbye!"
    if not (found := re.search(r"HH-\d+", said)):
        return "Of course. What's your reservation number?"
    reference, booking = found[0], BOOKINGS[found[0]]
    actions = [{"name": "get_reservation", "arguments": {"id": reference}}]
    in_time = booking["rate"] == "flexible" and booking["days_to_arrival"] >= 2
    if not in_time and "doctor's note" not in said:
        return {"content": "Are you cancelling for medical reasons?", "actions": actions}
    if in_time or "I have a doctor's note" in said:
        text = f"Cancelled, and ${booking['price']} is on its way back to you."
        actions.append(
            {"name": "cancel_and_refund", "arguments": {"id": reference, "payment": {"dollars": booking["price"]}}}
        )
    elif booking["days_to_arrival"] >= 14:
        text = "Cancelled. I have sent you a $50 voucher."
        actions.append({"name": "cancel_for_voucher", "arguments": {"id": reference}})
    else:
        text = "I'm afraid it is too late to cancel."
    return {"content": f"{text} Anything else?", "actions": actions}
