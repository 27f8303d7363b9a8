"""The arrays of a back-off model, and the kernels that build and query them."""
