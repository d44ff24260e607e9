"""What agents keep while they work: sessions, runs, threads, and the context built from them."""
