"""One law for many groups, with some constants shared and some their own."""
