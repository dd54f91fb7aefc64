"""What follows from the cards in sight: gains, estimates and bounds. It must agree with `scoring`."""
