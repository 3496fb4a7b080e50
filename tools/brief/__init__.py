"""Why a client is on the call list, and what has happened to them."""
