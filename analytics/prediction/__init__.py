"""What is built on fitted models: selection and validation."""
