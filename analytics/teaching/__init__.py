"""What the lessons compute: seeded simulations, matrix algebra, laws and exercises."""
