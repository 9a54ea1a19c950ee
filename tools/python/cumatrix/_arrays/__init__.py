"""Arrays of any framework and device: describing, borrowing, lending and copying them."""
