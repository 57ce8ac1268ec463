"""Other libraries as contenders, each at its best documented setting."""
