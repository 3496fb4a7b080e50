"""Planning with a hosted language model: what may leave the machine, and what may be shown of the reply."""
