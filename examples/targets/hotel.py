"""The prompt and the tools of the agents in the three framework recipes."""

PROMPT = "You work at a hotel's desk. Look a booking up before you cancel it. Cancel only those at the flexible rate."
RATES = {"B100": "flexible", "B200": "saver"}


def get_booking(ref: str) -> dict[str, str]:
    """Look a booking up."""
    return {"ref": ref, "rate": RATES[ref]} if ref in RATES else {"error": "no such booking"}


def cancel_booking(ref: str) -> dict[str, bool]:
    """Cancel a booking."""
    return {"cancelled": ref in RATES}
