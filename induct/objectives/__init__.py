"""What makes one program better than another: description length, in bits."""
