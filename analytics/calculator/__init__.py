"""A model as a record that gives away no patient, and the calculator that reads it."""
