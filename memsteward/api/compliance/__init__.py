"""Privacy requests, erasure, holds, incidents and reports."""
