"""Which data to buy: the rows, classes and sources that pay."""
