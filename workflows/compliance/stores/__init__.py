"""Takes access and erasure requests to the outside stores that are connected."""
