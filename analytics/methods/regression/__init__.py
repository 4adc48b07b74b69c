"""What linear, logistic, ordinal and Cox regression share."""
