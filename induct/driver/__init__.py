"""What every task runs on: the driver, its limits, the archive, the executor and the verdict rule."""
