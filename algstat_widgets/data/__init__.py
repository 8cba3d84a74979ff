"""The data types, and the conversion of users' objects to them."""
