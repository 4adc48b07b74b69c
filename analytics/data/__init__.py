"""Reading files, describing variables, and preparing them."""
