"""Where a person sees, corrects and deletes what is remembered about them."""
