"""`limits`: finding the size at which an assistant begins to lose things."""
