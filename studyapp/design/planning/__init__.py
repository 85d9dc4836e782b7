"""The size, cost and power of a design, as `plan` prints them."""
