"""What every console page is made from."""
