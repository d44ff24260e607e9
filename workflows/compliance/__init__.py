"""What the compliance officer does: privacy requests, erasure, holds, incidents and reports."""
